#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "rebalancer/planner/hold.h"
#include "rebalancer/planner/settings.h"

namespace rebalancer::planner {

// Counts a run's evictions against the policy's limits.
class Tally {
 public:
  explicit Tally(const Limits& limits) : limits_(limits) {}

  std::optional<Hold> Check(const std::string& node, const std::string& ns) const;
  void Add(const std::string& node, const std::string& ns, int evictions);

 private:
  Limits limits_;
  std::map<std::string, int64_t> by_node_;
  std::map<std::string, int64_t> by_namespace_;
  int64_t total_ = 0;
};

}  // namespace rebalancer::planner
