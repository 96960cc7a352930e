#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "candidates.h"
#include "rebalancer/planner/decision.h"

namespace rebalancer::planner {

// The order in which workloads get to move.
class Agenda {
 public:
  // The smallest goes first.
  struct Turn {
    strategies::Tier tier;
    int32_t standing;
    int64_t patience;  // The negative of its urgency.
    std::string workload;
    int32_t deferrals = 0;

    auto operator<=>(const Turn&) const = default;
  };

  bool empty() const { return turns_.empty(); }
  void Clear();
  void Add(const cluster::NodeIndex& nodes, const cluster::Workload& workload,
           Candidates::Urgency urgency);
  Turn Pop();

  // Puts the turn aside, and returns true, if its move had better wait for others.
  bool Defer(const Turn& turn, const Decision& decision, const cluster::NodeIndex& nodes);
  // Call after each move, and when nothing else is left.
  void RecallDeferred();
  void CountMove(const std::string& workload) { ++moves_made_[workload]; }

 private:
  int32_t StandingOf(const cluster::NodeIndex& nodes, const cluster::Workload& workload,
                     strategies::Tier tier) const;

  std::set<Turn> turns_;
  std::vector<Turn> deferred_;
  std::map<std::string, int32_t> moves_made_;
};

}  // namespace rebalancer::planner
