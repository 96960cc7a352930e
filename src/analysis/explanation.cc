#include "rebalancer/analysis/explanation.h"

#include <algorithm>
#include <utility>

namespace rebalancer::analysis {
namespace {

std::vector<std::string> ReasonsAgainst(const scheduler::Scheduler& scheduler,
                                        const scheduler::Incoming& incoming, cluster::NodeId node,
                                        scheduler::Rejection rejection) {
  if (rejection != scheduler::Rejection::kResources) return {std::string(Describe(rejection))};
  std::vector<std::string> reasons = scheduler.Shortfalls(incoming, node);
  for (std::string& reason : reasons) reason.insert(0, "lacks ");
  return reasons;
}

void ExplainNodes(const scheduler::Scheduler& scheduler, const scheduler::Incoming& incoming,
                  const scheduler::Prediction& prediction, Explanation& explanation) {
  const cluster::NodeIndex& index = scheduler.cluster().nodes();
  const cluster::Topology& zones = index.TopologyOf(cluster::kZoneKey);
  std::vector<NodeExplanation>& nodes = explanation.nodes;
  for (cluster::NodeId node = 0; node < index.size(); ++node) {
    nodes.push_back({index[node].name, zones.names[zones.domain_of[node]]});
    if (const auto rejection = prediction.feasibility.WhyNot(node))
      nodes.back().reasons = ReasonsAgainst(scheduler, incoming, node, *rejection);
  }
  if (!prediction.landings.empty()) {
    for (const auto& scores : scheduler.Score(incoming, prediction.feasibility.nodes()))
      nodes[scores.node].scores = scores;
  }
  for (const auto& [node, chance] : prediction.landings) nodes[node].chance = chance;
  std::ranges::stable_sort(nodes, std::greater(), [](const NodeExplanation& node) {
    return node.scores ? node.scores->total : -1;
  });
  explanation.sampled = prediction.sampled;
}

}  // namespace

Explanation ExplainPod(cluster::Cluster& cluster, const cluster::Pod& pod,
                       const planner::Settings& settings,
                       const planner::Circumstances& circumstances) {
  const scheduler::Scheduler scheduler(cluster, settings.scheduler, circumstances.version);
  scheduler::Incoming incoming = scheduler::Incoming::Like(pod);
  if (pod.live()) incoming.spec = &planner::SpecOfReplacement(cluster, pod);
  const bool modelled = settings.scheduler.Find(*pod.spec().scheduler_name) != nullptr;
  Explanation explanation = {.pod = pod.record, .unknown = scheduler.WhyUnpredictable(incoming)};
  // Before the planner is attached, since that puts waiting pods on nodes.
  const bool waits = pod.presence == cluster::Presence::kWaiting;
  if (waits && modelled) {
    const scheduler::Prediction prediction = scheduler.Predict(incoming);
    explanation.preempts =
        prediction.landings.empty() && scheduler.MightPreempt(incoming, prediction.feasibility);
    ExplainNodes(scheduler, incoming, prediction, explanation);
  }

  planner::Planner planner(settings, circumstances);
  planner.Attach(cluster);
  explanation.opinion = planner.OpinionOn(pod);
  if (waits) return explanation;
  explanation.timing = scheduler::Victim::kGone;
  if (!modelled) return explanation;

  cluster::Trial trial(cluster);
  if (!pod.live()) {
    trial.SetPresence(pod, cluster::Presence::kGone);
    ExplainNodes(scheduler, incoming, scheduler.Predict(incoming), explanation);
    return explanation;
  }
  const std::optional<planner::Move>& move = explanation.opinion.move;
  const scheduler::Forecast forecast =
      ForecastReplacement(scheduler, incoming,
                          move && StartsReplacementFirst(move->method)
                              ? scheduler::Victim::kReleased
                              : scheduler::TimingOfEviction(pod, settings.grace_period_seconds));
  explanation.timing = forecast.timing;
  explanation.preempts = forecast.preempts;
  Depart(scheduler, pod, forecast.timing, trial);
  ExplainNodes(scheduler, incoming, forecast.likely, explanation);
  return explanation;
}

}  // namespace rebalancer::analysis
