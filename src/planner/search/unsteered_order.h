#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>

#include "evaluation/decision.h"
#include "search/workload_queue.h"

namespace rebalancer::planner {

// The only exceptions to the queue's order. Left to itself, the scheduler sends some pods to the
// emptiest node even if a sibling is there. Only other moves change which node is emptiest, so such
// a workload steps aside until another pod has gone to that node.
class UnsteeredOrder {
 public:
  using Turn = WorkloadQueue::Turn;

  UnsteeredOrder(WorkloadQueue& queue, const Limits& limits);

  void Clear();
  // Before a workload joins the queue: ends any wait of its own, and gives the tier to queue it in.
  strategies::Tier Admit(const scheduler::Scheduler& scheduler, const cluster::Workload& workload,
                         strategies::Tier tier);
  // A move that was deferred is still to be made.
  bool HasDeferred() const { return !deadlines_.empty(); }
  // For when the queue is empty, and so there is nothing left to wait for.
  Turn PopDeferred();

  // Puts the turn aside, and returns true, if its move might make a duplicate.
  bool Defer(Turn turn, const Decision& decision, const cluster::NodeIndex& nodes);
  // For a workload that cannot move now: it gets another turn if it is held by a sibling's node.
  void Shelve(Turn turn, const cluster::Workload& workload, std::span<const HeldPod> held,
              const cluster::NodeIndex& nodes);
  void NoteMove(const scheduler::Scheduler& scheduler, const Decision& decision);

 private:
  void Wait(const Turn& turn, const std::string& node);
  std::optional<Turn> Withdraw(const cluster::WorkloadId& workload);
  void Recall(const cluster::WorkloadId& workload);

  WorkloadQueue& queue_;
  bool limited_;
  std::map<cluster::WorkloadId, Turn> waiting_;
  std::map<std::string, std::set<cluster::WorkloadId>> waiting_by_node_;
  std::set<std::pair<int64_t, cluster::WorkloadId>> deadlines_;  // Of the deferred turns.
  int64_t moves_ = 0;
};

}  // namespace rebalancer::planner
