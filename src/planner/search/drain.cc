#include "search/drain.h"

#include <algorithm>
#include <memory>

#include <fmt/format.h>

#include "search/choice.h"

namespace rebalancer::planner {
namespace {

// The pods that keep the node from being removed, in name order: not a DaemonSet's or static ones.
std::vector<const cluster::Pod*> PodsToDrain(const cluster::Cluster& cluster, const Drain& drain) {
  const cluster::NodeId node = cluster.nodes().Find(drain.node);
  if (node == cluster::kNoNode) return {};
  std::vector<const cluster::Pod*> pods = cluster.load(node).pods;
  std::erase_if(pods, [&](const cluster::Pod* pod) {
    return !pod->live() || pod->workload->traits->one_on_each_node ||
           !drain.by->strategy->Drains(*pod);
  });
  std::ranges::sort(pods, cluster::PodOrder(), &cluster::Pod::record);
  return pods;
}

Verdict JudgeDrained(const Evaluator& evaluator, const Drain& drain, const strategies::Scope& focus,
                     const cluster::Pod& pod) {
  const cluster::PodLabels& labels = *pod.record->identity;
  if (!drain.by->config->scope.Covers(labels) || !focus.Covers(labels)) {
    return Hold{HoldReason::kProtected, "it is outside the strategy's reach",
                "widen evictableNamespaces"};
  }
  const ReplicaCounts counts = ReplicaCounts::Of(*pod.workload, evaluator.context().now);
  std::vector<EvictionReason> reasons = {{drain.by, strategies::Measure::kUnderusedNodes}};
  if (auto hold = evaluator.Screen(pod, counts, reasons)) return *std::move(hold);
  return evaluator.Evaluate(pod, counts, reasons);
}

// `blocker` keeps its own reason, and the others point to it.
std::vector<HeldPod> HoldDrain(const cluster::Cluster& cluster, const Drain& drain,
                               const strategies::Scope& focus, const cluster::Pod& blocker,
                               const Hold& hold) {
  const auto others = std::make_shared<const Hold>(
      Hold{HoldReason::kNodeCannotBeEmptied,
           fmt::format("node {} cannot be emptied, because of {}: {}", drain.node,
                       blocker.record->FullName(), hold.detail),
           hold.remedy});
  std::vector<HeldPod> held;
  for (const cluster::Pod* pod : PodsToDrain(cluster, drain)) {
    if (pod->replacement || !focus.Covers(*pod->record->identity)) continue;
    held.push_back(
        HoldPod(*pod, {drain.by}, pod == &blocker ? std::make_shared<const Hold>(hold) : others));
  }
  return held;
}

}  // namespace

DrainVerdict EvaluateDrain(const Evaluator& evaluator, const Drain& drain,
                           const strategies::Scope& focus, Ledger& ledger) {
  cluster::Cluster& cluster = evaluator.scheduler().cluster();
  std::vector<Decision> decisions;
  std::optional<std::pair<const cluster::Pod*, Hold>> blocker;
  {
    cluster::Trial trial(cluster);
    for (const cluster::Pod* pod : PodsToDrain(cluster, drain)) {
      Verdict verdict = JudgeDrained(evaluator, drain, focus, *pod);
      if (auto* hold = std::get_if<Hold>(&verdict)) {
        blocker.emplace(pod, std::move(*hold));
        break;
      }
      const Decision& decision = decisions.emplace_back(std::get<Decision>(std::move(verdict)));
      ledger.Open({pod->record, pod->workload->id, cluster.nodes()[pod->node].name});
      evaluator.Assume(decision, trial);
    }
  }
  for (size_t i = 0; i < decisions.size(); ++i) ledger.DropLast();
  if (!blocker) return {std::move(decisions)};
  return {.held = HoldDrain(cluster, drain, focus, *blocker->first, blocker->second)};
}

}  // namespace rebalancer::planner
