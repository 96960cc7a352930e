#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>

#include "search/candidates.h"

namespace rebalancer::planner {

// The order in which workloads get to move: by tier, then in turns, then by urgency.
class WorkloadQueue {
 public:
  // The smallest goes first.
  struct Turn {
    strategies::Tier tier;
    int32_t standing;
    int64_t negated_urgency;
    cluster::WorkloadId workload;
    std::optional<int64_t> deadline;  // The count of moves at which it is deferred no longer.

    auto operator<=>(const Turn&) const = default;
  };

  bool empty() const { return turns_.empty(); }
  void Clear() { turns_.clear(); }
  void Add(const cluster::NodeIndex& nodes, const cluster::Workload& workload,
           Candidates::Urgency urgency);
  void PutBack(Turn turn) { turns_.insert(std::move(turn)); }
  Turn Pop() { return std::move(turns_.extract(turns_.begin()).value()); }
  void NoteMove(const cluster::WorkloadId& workload) { ++moves_by_workload_[workload]; }

 private:
  int32_t StandingOf(const cluster::NodeIndex& nodes, const cluster::Workload& workload,
                     strategies::Tier tier) const;

  std::set<Turn> turns_;
  std::map<cluster::WorkloadId, int32_t> moves_by_workload_;
};

}  // namespace rebalancer::planner
