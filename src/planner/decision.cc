#include "rebalancer/planner/decision.h"

#include <algorithm>
#include <tuple>

#include "weighings.h"

namespace rebalancer::planner {

Move Describe(const Decision& decision, const cluster::NodeIndex& nodes) {
  const cluster::Pod& pod = *decision.pod;
  Move move = {
      .pod = pod.record,
      .workload = pod.workload->key,
      .strategy = decision.claim.by->config->name,
      .profile = decision.claim.by->profile->name,
      .measure = decision.claim.measure,
      .method = decision.method,
      .of_replacement = pod.replacement,
      .from = nodes[pod.node].name,
      .confidence = decision.confidence,
      .allowance = decision.allowance,
  };
  if (!decision.forecast) return move;
  constexpr size_t kListedWhenSampled = 5;
  const scheduler::Prediction& prediction = decision.forecast->likely;
  move.possible_landings = prediction.landings.size();
  std::vector<scheduler::Landing> listed(prediction.sampled
                                             ? std::min(kListedWhenSampled, move.possible_landings)
                                             : move.possible_landings);
  const auto order = [&](const scheduler::Landing& landing) {
    return std::tuple(landing.node != decision.likeliest, -landing.chance, landing.node);
  };
  std::ranges::partial_sort_copy(prediction.landings, listed, {}, order, order);
  move.to.reserve(listed.size());
  for (const scheduler::Landing& landing : listed) move.to.push_back(nodes[landing.node].name);
  return move;
}

std::vector<Outlook> OutlooksOf(const Decision& decision, const cluster::NodeIndex& nodes) {
  std::vector<Outlook> outlooks;
  if (!decision.forecast) return outlooks;
  const std::vector<Weighing> weighings = WeighNodes(*decision.scales, nodes.all());
  outlooks.reserve(nodes.size());
  for (cluster::NodeId node = 0; node < nodes.size(); ++node)
    outlooks.push_back({nodes[node].name, 0, weighings[node].gain.has_value()});
  for (const auto& [node, chance] : decision.forecast->likely.landings)
    outlooks[node].chance = chance;
  return outlooks;
}

}  // namespace rebalancer::planner
