#include "drain.h"

#include <algorithm>
#include <memory>

#include <fmt/format.h>

namespace rebalancer::planner {

std::vector<const cluster::Pod*> PodsToDrain(const cluster::Cluster& cluster, const Drain& drain) {
  const cluster::NodeId node = cluster.nodes().Find(drain.node);
  if (node == cluster::kNoNode) return {};
  std::vector<const cluster::Pod*> pods = cluster.load(node).pods;
  std::erase_if(pods, [&](const cluster::Pod* pod) {
    return !pod->live() || pod->workload->IsTiedToNodes() || !drain.by->strategy->Drains(*pod);
  });
  std::ranges::sort(pods, cluster::PodOrder(), &cluster::Pod::record);
  return pods;
}

Verdict JudgeDrained(const Judge& judge, const Drain& drain, const strategies::Scope& focus,
                     const cluster::Pod& pod) {
  const cluster::PodLabels& labels = *pod.record->identity;
  if (!drain.by->config->scope.Covers(labels) || !focus.Covers(labels)) {
    return Hold{HoldReason::kProtected, "it is outside the strategy's reach",
                "widen evictableNamespaces"};
  }
  const Roll roll = Roll::Of(*pod.workload, judge.context().now);
  std::vector<Claim> claims = {{drain.by, strategies::Measure::kUnderusedNodes}};
  if (auto hold = judge.Screen(pod, roll, claims)) return *std::move(hold);
  return judge.Weigh(pod, roll, claims);
}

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

std::optional<std::vector<HeldPod>> Rehearse(const Judge& judge, const Drain& drain,
                                             const strategies::Scope& focus, Tally& tally) {
  cluster::Cluster& cluster = judge.scheduler().cluster();
  std::vector<const cluster::Pod*> counted;
  std::optional<std::pair<const cluster::Pod*, Hold>> failure;
  {
    cluster::Trial trial(cluster);
    for (const cluster::Pod* pod : PodsToDrain(cluster, drain)) {
      Verdict verdict = JudgeDrained(judge, drain, focus, *pod);
      if (auto* hold = std::get_if<Hold>(&verdict)) {
        failure.emplace(pod, std::move(*hold));
        break;
      }
      judge.Assume(std::get<Decision>(verdict), trial);
      tally.Add(drain.node, pod->record->ns(), 1);
      counted.push_back(pod);
    }
  }
  for (const cluster::Pod* pod : counted) tally.Add(drain.node, pod->record->ns(), -1);
  if (!failure) return std::nullopt;
  return HoldDrain(cluster, drain, focus, *failure->first, failure->second);
}

}  // namespace rebalancer::planner
