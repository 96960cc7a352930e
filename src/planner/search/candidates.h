#pragma once

#include <array>
#include <cstdint>
#include <tuple>
#include <vector>

#include "evaluation/evaluator.h"

namespace rebalancer::planner {

// The pods of one workload that some strategy wants moved, the most promising first.
class Candidates {
 public:
  struct Entry {
    const cluster::Pod* pod;
    std::vector<EvictionReason> reasons;  // Best tier first.
  };

  // What decides a workload's turn among the others.
  struct Urgency {
    strategies::Tier tier;
    int64_t amount;
  };

  Candidates(const Evaluator& evaluator, const std::vector<ActiveStrategy>& strategies,
             const strategies::Scope& focus, const cluster::Workload& workload);

  bool empty() const { return heap_.empty(); }
  // Of the next entry.
  Urgency urgency() const;
  Entry Pop();

 private:
  struct Ranked {
    const cluster::Pod* pod = nullptr;
    std::array<int64_t, strategies::kTierCount> urgency = {};
    int32_t last_link = -1;
    int32_t on_same_node = 0;
    bool replacement = false;
    // Lower is cheaper to restart.
    std::tuple<bool, int32_t, int32_t, int64_t> restart_cost;
  };
  struct Link {
    EvictionReason reason;
    int32_t previous;
  };

  static bool ComesLater(const Ranked* a, const Ranked* b);

  std::vector<Ranked> pods_;
  std::vector<Link> links_;
  std::vector<const Ranked*> heap_;
};

}  // namespace rebalancer::planner
