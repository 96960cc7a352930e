#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "plugins.h"
#include "scan_order.h"

namespace rebalancer::scheduler {

struct WeightedScore {
  Plugin plugin;
  int64_t weight;
  std::unique_ptr<RelativeScore> score;
};

// In place of a node's score.
inline constexpr int64_t kInfeasible = -1;

struct Contest {
  size_t feasible;                      // At least one.
  std::span<const int64_t> own_scores;  // By node: the part that does not depend on the sample.
  std::span<const WeightedScore> relative_scores;
  std::span<const ScanOrder> orders;
  size_t sample_size;
};

// The chance of each node. The scheduler scores a run of feasible nodes that starts anywhere in its
// scan order, and picks at random among the best of them.
std::vector<Landing> DrawLandings(const Contest& contest);

}  // namespace rebalancer::scheduler
