#include "search/drain.h"

#include <algorithm>
#include <memory>

#include <fmt/format.h>

#include "search/choice.h"
#include "search/rehearsal.h"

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
  Rehearsal rehearsal(evaluator, ledger, *drain.by);
  std::vector<Decision> decisions;
  for (const cluster::Pod* pod : PodsToDrain(rehearsal.cluster(), drain)) {
    Verdict verdict = rehearsal.Judge(*pod);
    if (const auto* hold = std::get_if<Hold>(&verdict)) {
      rehearsal.RollBackTo({});
      return {.held = HoldDrain(rehearsal.cluster(), drain, focus, *pod, *hold)};
    }
    rehearsal.Make(decisions.emplace_back(std::get<Decision>(std::move(verdict))));
  }
  return {std::move(decisions)};
}

}  // namespace rebalancer::planner
