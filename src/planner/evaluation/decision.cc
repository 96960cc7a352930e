#include "evaluation/decision.h"

#include <algorithm>
#include <tuple>

#include "evaluation/verdicts.h"
#include "methods/methods.h"

namespace rebalancer::planner {
namespace {

constexpr size_t kListedWhenSampled = 5;

std::vector<Name> NamesOf(std::span<const cluster::NodeId> ids, const cluster::NodeIndex& nodes) {
  std::vector<Name> names;
  names.reserve(ids.size());
  for (const cluster::NodeId node : ids) names.push_back(nodes[node].name);
  return names;
}

}  // namespace

Move Describe(const Decision& decision, const cluster::NodeIndex& nodes) {
  const cluster::Pod& pod = *decision.pod;
  Move move = {
      .pod = pod.record,
      .workload = pod.workload->id,
      .strategy = decision.reason.by->config->name,
      .profile = decision.reason.by->profile->name,
      .measure = decision.reason.measure,
      .method = decision.method,
      .of_replacement = pod.replacement,
      .for_measured_usage = decision.reason.by->config->measures_usage(),
      .steered = decision.steer.has_value(),
      .for_packing = decision.reason.by->config->packs(),
      .from = nodes[pod.node].name,
      .confidence = decision.confidence,
      .allowance = decision.allowance,
  };
  if (!decision.forecast) return move;
  const scheduler::Prediction& prediction = decision.forecast->likely;
  move.possible_landings = move.steered ? decision.targets.size() : prediction.landings.size();
  const size_t count = prediction.sampled ? std::min(kListedWhenSampled, move.possible_landings)
                                          : move.possible_landings;
  if (move.steered) {
    move.to = NamesOf(std::span(decision.targets).first(count), nodes);
    return move;
  }
  std::vector<scheduler::Landing> listed(count);
  const auto order = [&](const scheduler::Landing& landing) {
    return std::tuple(landing.node != decision.likeliest, -landing.chance, landing.node);
  };
  std::ranges::partial_sort_copy(prediction.landings, listed, {}, order, order);
  move.to.reserve(listed.size());
  for (const scheduler::Landing& landing : listed) move.to.push_back(nodes[landing.node].name);
  return move;
}

Step StepOf(const Decision& decision, const cluster::NodeIndex& nodes) {
  const cluster::Workload& workload = *decision.pod->workload;
  const bool has_parent =
      workload.controller != nullptr && workload.controller->parent && workload.family != nullptr;
  Step step = {.move = Describe(decision, nodes),
               .replacement = decision.replacement,
               .waits_for_victim =
                   !decision.forecast || decision.forecast->timing == scheduler::Victim::kGone,
               .owner = has_parent ? *workload.controller->parent : workload.owner};
  DefinitionOf(decision.method).write_requests(*decision.pod, step);
  step.begin.insert(step.begin.begin(), decision.preparations.begin(), decision.preparations.end());
  if (decision.steer) {
    step.move.to = NamesOf(decision.targets, nodes);
    step.begin.insert(step.begin.end() - 1, *decision.steer);
  }
  return step;
}

std::vector<Outlook> OutlooksOf(const Decision& decision, const cluster::NodeIndex& nodes) {
  std::vector<Outlook> outlooks;
  if (!decision.forecast) return outlooks;
  const std::vector<LandingVerdict> verdicts = JudgeNodes(*decision.gain_rule, nodes.all());
  outlooks.reserve(nodes.size());
  for (cluster::NodeId node = 0; node < nodes.size(); ++node)
    outlooks.push_back({nodes[node].name, 0, verdicts[node].gain.has_value()});
  for (const auto& [node, chance] : decision.forecast->likely.landings)
    outlooks[node].chance = chance;
  return outlooks;
}

}  // namespace rebalancer::planner
