#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "rebalancer/api/quantity.h"

namespace rebalancer::cluster {

// Amounts as kube-scheduler counts them: millicores for CPU, whole units for the rest.
struct Resources {
  int64_t cpu = 0;
  int64_t memory = 0;
  int64_t ephemeral_storage = 0;
  std::vector<std::pair<std::string, int64_t>> extended;  // Sorted by name.

  static Resources From(const api::ResourceList& list);

  int64_t Of(std::string_view name) const;
  void Add(const Resources& other, int sign);

  auto operator<=>(const Resources&) const = default;
};

// CPU and memory for scoring, where a container without a request counts as a small one.
struct ScoredRequests {
  int64_t cpu = 0;
  int64_t memory = 0;

  void Add(const ScoredRequests& other, int sign) {
    cpu += sign * other.cpu;
    memory += sign * other.memory;
  }

  auto operator<=>(const ScoredRequests&) const = default;
};

// "500m CPU", "2Gi memory", "1 example.com/gpu".
std::string DescribeAmount(std::string_view resource, int64_t amount);

}  // namespace rebalancer::cluster
