#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>

#include "evaluation/decision.h"
#include "search/candidates.h"

namespace rebalancer::planner {

// The order in which workloads get to move.
class WorkloadQueue {
 public:
  // The smallest goes first.
  struct Turn {
    strategies::Tier tier;
    int32_t standing;
    int64_t patience;  // The negative of its urgency.
    cluster::WorkloadId workload;
    std::optional<int64_t> deadline;  // The count of moves at which it is deferred no longer.

    auto operator<=>(const Turn&) const = default;
  };

  explicit WorkloadQueue(const Limits& limits);

  bool empty() const { return turns_.empty() && deadlines_.empty(); }
  void Clear();
  void Add(const cluster::NodeIndex& nodes, const cluster::Workload& workload,
           Candidates::Urgency urgency);
  Turn Pop();

  // Puts the turn aside, and returns true, if its move had better wait for others.
  bool Defer(Turn turn, const Decision& decision, const cluster::NodeIndex& nodes);
  // The workload cannot move now. If a node with a sibling draws its pods, it gets another turn
  // once another pod has gone there.
  void Shelve(Turn turn, const cluster::Workload& workload, std::span<const HeldPod> held,
              const cluster::NodeIndex& nodes);
  void NoteMove(const Decision& decision, const cluster::NodeIndex& nodes);

 private:
  int32_t StandingOf(const cluster::NodeIndex& nodes, const cluster::Workload& workload,
                     strategies::Tier tier) const;
  void Wait(const Turn& turn, const std::string& node);
  std::optional<Turn> Withdraw(const cluster::WorkloadId& workload);
  void Recall(const cluster::WorkloadId& workload);

  bool limited_;
  std::set<Turn> turns_;
  std::map<cluster::WorkloadId, Turn> waiting_;
  std::map<std::string, std::set<cluster::WorkloadId>>
      awaited_;  // By node: who waits for it to fill.
  std::set<std::pair<int64_t, cluster::WorkloadId>> deadlines_;  // Of the deferred turns.
  std::map<cluster::WorkloadId, int32_t> moves_by_workload_;
  int64_t moves_ = 0;
};

}  // namespace rebalancer::planner
