#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "plugins.h"
#include "scan_order.h"

// On a large cluster kube-scheduler does not score every node. It goes through the nodes in a fixed
// order, from where it stopped for the previous pod, until it has found enough that are feasible.
// It scores only that sample, and some scores are scaled against the best and worst within it.
//
// We cannot know where it will start, nor always its order. So we take every start as equally
// likely, in each of the orders that it may have, and add up how often each node wins.
namespace rebalancer::scheduler {

struct WeightedScore {
  Plugin plugin;
  int64_t weight;
  std::unique_ptr<RelativeScore> score;
};

// In place of a node's score.
inline constexpr int64_t kInfeasible = -1;

struct SamplingInput {
  size_t feasible;                      // At least one.
  std::span<const int64_t> own_scores;  // By node: the part that does not depend on the sample.
  std::span<const WeightedScore> relative_scores;
  std::span<const ScanOrder> orders;
  size_t sample_size;
};

// The chance of each node. Among the best of a sample the scheduler picks at random.
std::vector<Landing> SampleLandings(const SamplingInput& input);

}  // namespace rebalancer::scheduler
