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

struct RuntimeHandler {
  std::string name;  // Empty for the default one.
  bool recursive_read_only_mounts = false;
  bool user_namespaces = false;

  auto operator<=>(const RuntimeHandler&) const = default;
};

struct Node {
  ObjectMeta metadata;
  bool unschedulable = false;
  std::vector<Taint> taints;
  ResourceList allocatable;
  std::vector<Condition> conditions;
  std::vector<NodeImage> images;
  std::string operating_system;  // status.nodeInfo
  std::string architecture;
  std::vector<RuntimeHandler> runtime_handlers;
  std::optional<bool> supplemental_groups_policy;  // status.features
  std::vector<std::string> declared_features;

  auto operator<=>(const Node&) const = default;
};

}  // namespace rebalancer::api
