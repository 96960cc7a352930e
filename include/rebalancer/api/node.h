#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rebalancer/api/meta.h"
#include "rebalancer/api/placement.h"
#include "rebalancer/api/quantity.h"

namespace rebalancer::api {

struct NodeImage {
  std::vector<std::string> names;
  int64_t size_bytes = 0;

  auto operator<=>(const NodeImage&) const = default;
};

struct Node {
  ObjectMeta metadata;
  bool unschedulable = false;
  std::vector<Taint> taints;
  ResourceList allocatable;
  std::vector<Condition> conditions;
  std::vector<NodeImage> images;

  auto operator<=>(const Node&) const = default;
};

}  // namespace rebalancer::api
