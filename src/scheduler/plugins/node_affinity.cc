#include "../plugins.h"

namespace rebalancer::scheduler {

void FilterNodeAffinity(const Cycle& cycle, Feasibility& feasibility) {
  if (const auto& added = cycle.profile.added_affinity.required) {
    feasibility.KeepOnly(cycle.nodes.Matching(*added), Rejection::kNodeAffinity);
  }
  feasibility.KeepOnly(cycle.nodes.SelectedBy(*cycle.spec.node_rules), Rejection::kNodeAffinity);
}

std::unique_ptr<RelativeScore> ScoreNodeAffinity(const Cycle& cycle) {
  std::vector<api::PreferredNodeTerm> terms = cycle.spec.node_rules->affinity.preferred;
  const auto& added = cycle.profile.added_affinity.preferred;
  terms.insert(terms.end(), added.begin(), added.end());
  if (terms.empty()) return nullptr;
  return ShareOfLargest(cycle.nodes.Preference(terms), Direction::kMoreIsBetter);
}

}  // namespace rebalancer::scheduler
