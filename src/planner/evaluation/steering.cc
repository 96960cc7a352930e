#include "evaluation/steering.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

namespace rebalancer::planner {
namespace {

using cluster::NodeId;
using cluster::NodeSet;

// The API server cuts a generateName to this, to leave room for five random characters.
constexpr size_t kLongestPrefix = 58;
// A binding to any of them is let through, which spares most refusals.
constexpr size_t kMostTargets = 100;

std::string PrefixOf(const cluster::Workload& workload) {
  return (workload.owner.name + "-").substr(0, kLongestPrefix);
}

// A nominated pod is not scored, so the scheduler would not heed these taints.
StartHazard Discouraged(const cluster::NodeIndex& nodes, const cluster::PodSpec& spec) {
  StartHazard hazard = {.nodes = NodeSet::None(nodes.size()),
                        .what = "has a PreferNoSchedule taint that it does not tolerate",
                        .remedy = "lift or tolerate the taint",
                        .reason = HoldReason::kWouldBreakRule};
  for (const NodeId node : nodes.tainted()) {
    for (const api::Taint& taint : nodes[node].taints) {
      if (taint.effect == api::TaintEffect::kPreferNoSchedule &&
          !cluster::Tolerates(spec.node_rules->tolerations, taint))
        hazard.nodes.Add(node);
    }
  }
  return hazard;
}

}  // namespace

std::optional<Steer> SteerFor(const cluster::Cluster& cluster, const cluster::Pod& pod) {
  using enum cluster::Naming;
  const cluster::Workload& workload = *pod.workload;
  if (workload.traits->naming == kUnknown) return std::nullopt;
  if (workload.traits->naming == kAsVictim) return Steer{kAsVictim, pod.record->name};
  std::string prefix = PrefixOf(workload);
  const auto shares_prefix = [&](const cluster::Workload& other) {
    return &other != &workload && other.ns == workload.ns && !other.pods.empty() &&
           PrefixOf(other) == prefix;
  };
  if (prefix.size() == kLongestPrefix && std::ranges::any_of(cluster.workloads(), shares_prefix))
    return std::nullopt;
  return Steer{kGenerated, std::move(prefix)};
}

std::optional<Hold> RuleOutTargets(const cluster::NodeIndex& index, const cluster::PodSpec& spec,
                                   const Destinations& destinations,
                                   std::vector<StartHazard> hazards, NodeSet& nodes) {
  const NodeSet before = nodes;
  hazards.push_back(Discouraged(index, spec));
  for (const StartHazard& hazard : hazards) nodes -= hazard.nodes;
  nodes &= destinations.accepted();
  if (!nodes.empty()) return std::nullopt;
  const std::vector<NodeId> better = before.Members();
  const auto found = std::ranges::find_if(
      hazards, [&](const StartHazard& hazard) { return hazard.nodes.Contains(better.front()); });
  StartHazard why = found != hazards.end() ? *found : destinations.WhyNot(better.front());
  return Hold{why.reason,
              fmt::format("the better node {} {}{}", index.NameOf(better.front()), why.what,
                          better.size() > 1 ? ", and the others are ruled out too" : ""),
              std::move(why.remedy)};
}

std::vector<NodeId> RankTargets(const scheduler::Scheduler& scheduler, const Decision& decision,
                                const NodeSet& gains) {
  std::vector<NodeId> best = gains.Members();
  decision.gain_rule->KeepBest(best);
  if (best.size() == 1) return best;
  NodeSet tied = NodeSet::None(scheduler.cluster().nodes().size());
  for (const NodeId node : best) tied.Add(node);

  const cluster::Pod& pod = *decision.pod;
  const scheduler::Incoming incoming = {&pod, decision.spec, pod.identity};
  const scheduler::Prediction& prediction = decision.forecast->likely;
  cluster::Trial trial(scheduler.cluster());
  Depart(scheduler, pod, decision.forecast->timing, trial);
  // Some scores are relative to the other nodes that are scored, which under sampling are unknown.
  const std::vector<scheduler::NodeScores> scores =
      scheduler.Score(incoming, prediction.sampled ? tied : prediction.feasibility.nodes());
  std::vector<std::pair<int64_t, NodeId>> ranked;
  ranked.reserve(best.size());
  for (const scheduler::NodeScores& node : scores) {
    if (tied.Contains(node.node)) ranked.emplace_back(-node.total, node.node);
  }
  // Moves for load share out room, so each is as good as another only while the rest go as planned.
  const bool for_load = TierOf(decision.reason.measure) == strategies::Tier::kUtilization;
  best.resize(std::min(best.size(), for_load ? 1 : kMostTargets));
  std::ranges::partial_sort(ranked, ranked.begin() + std::ssize(best));
  for (size_t i = 0; i < best.size(); ++i) best[i] = ranked[i].second;
  return best;
}

}  // namespace rebalancer::planner
