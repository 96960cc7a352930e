#include "search/rehearsal.h"

namespace rebalancer::planner {

Rehearsal::Rehearsal(const Evaluator& evaluator, Ledger& ledger, const ActiveStrategy& by)
    : evaluator_(evaluator),
      ledger_(ledger),
      reason_{&by, by.config->room_making ? strategies::Measure::kPendingPods
                                          : strategies::Measure::kUnderusedNodes},
      trial_(evaluator.scheduler().cluster()) {}

std::optional<Hold> Rehearsal::Screen(const cluster::Pod& pod) const {
  const Circumstances& circumstances = evaluator_.facts().circumstances;
  const cluster::PodLabels& labels = *pod.record->identity;
  if (!reason_.by->config->scope.Covers(labels))
    return Hold{HoldReason::kProtected, "it is outside the strategy's reach",
                "widen evictableNamespaces"};
  if (!circumstances.focus.Covers(labels))
    return Hold{HoldReason::kProtected, "it is outside this command's reach",
                "leave out -n and -l"};
  std::vector<EvictionReason> reasons = {reason_};
  return evaluator_.Screen(pod, ReplicaCounts::Of(*pod.workload, circumstances.now), reasons);
}

Verdict Rehearsal::Judge(const cluster::Pod& pod, const cluster::NodeSet* among) const {
  if (auto hold = Screen(pod)) return *std::move(hold);
  return evaluator_.Evaluate(pod, ReplicaCounts::Of(*pod.workload, evaluator_.context().now),
                             {&reason_, 1}, among);
}

void Rehearsal::Make(const Decision& decision) {
  const cluster::Pod& pod = *decision.pod;
  ledger_.Open({.pod = pod.record,
                .workload = pod.workload->id,
                .from = cluster().nodes()[pod.node].name,
                .progress = Progress::kEnded});
  ++moves_;
  evaluator_.Assume(decision, trial_);
}

void Rehearsal::RollBackTo(Mark mark) {
  for (; moves_ > mark.moves; --moves_) ledger_.DropLast();
  trial_.RollBackTo(mark.changes);
}

}  // namespace rebalancer::planner
