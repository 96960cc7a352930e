#pragma once

#include <deque>
#include <list>
#include <set>
#include <vector>

#include "packing/node_task.h"
#include "rebalancer/planner/planner.h"

namespace rebalancer::planner {

// ConsolidateNodes and MakeRoomForPendingPods, for one run. Each pass plans all of a strategy's
// moves, and then hands them out node by node, checking each node again before each move.
class Packing {
 public:
  Packing(const std::vector<ActiveStrategy>& strategies, Ledger& ledger)
      : strategies_(strategies), ledger_(ledger) {}

  // Comes first, and again after each rebuild.
  void Attach(Evaluator& evaluator) { evaluator_ = &evaluator; }
  // Puts each Pending pod on the node that is cleared for it.
  void KeepPromisedRoom();
  // Tells the cluster which nodes are empty and may go.
  void FindSpare();
  void BeginPass();

  // No other strategy may move meanwhile, or it could take the room that the plan counts on.
  bool IsUnderWay() const { return !tasks_.empty(); }
  bool HasNews() const { return has_news_; }
  bool HasMoreToPlan() const { return !to_plan_.empty(); }
  // Plans, or gives moves of one node that can begin now.
  std::vector<Decision> Decide();
  void NoteCommand(const cluster::PodRecord& pod, CommandId id);
  void NoteNews() { has_news_ = true; }
  void Finish();

  FenceChores TendFences();
  bool AwaitsHandOver() const { return !hand_overs_.empty(); }

  const PackingVerdicts& verdicts() const { return verdicts_; }
  std::vector<HeldPod> Held() const;
  void AddOpinion(const cluster::Pod& pod, Planner::Opinion& opinion);

 private:
  // Room that has been made, until its pods are bound.
  struct HandOver {
    Name node;
    std::vector<PodRef> pods;
    Time deadline;
  };

  cluster::Cluster& cluster() const { return evaluator_->scheduler().cluster(); }
  PackingPlan Plan(const ActiveStrategy& by);
  void Adopt(PackingPlan plan);
  void Complete(const NodeTask& task);
  void Abandon(const NodeTask& task, const Hold& hold);
  void TradePromises();
  // False once it is over.
  bool Tend(HandOver& hand_over, FenceChores& chores);

  const std::vector<ActiveStrategy>& strategies_;
  Ledger& ledger_;
  Evaluator* evaluator_ = nullptr;
  std::deque<const ActiveStrategy*> to_plan_;
  std::list<NodeTask> tasks_;
  std::list<HandOver> hand_overs_;
  PackingVerdicts verdicts_;
  std::vector<HeldPod> held_;
  std::vector<HeldPod> waiting_;
  std::vector<Name> given_up_at_the_end_;  // Their fences may not show in our view yet.
  int64_t nodes_freed_ = 0;
  bool has_news_ = false;
  bool finished_ = false;
};

}  // namespace rebalancer::planner
