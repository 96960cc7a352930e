#include <algorithm>

#include "../plugins.h"

namespace rebalancer::scheduler {

void FilterNodeDeclaredFeatures(const Cycle& cycle, Feasibility& feasibility) {
  const std::vector<std::string_view>& needed = cycle.spec.needs->declared_features;
  if (needed.empty()) return;
  cluster::NodeSet lacking = cycle.NoNodes();
  bool any_declares = false;
  cycle.nodes.all().ForEach([&](cluster::NodeId node) {
    const std::vector<std::string>& declared = cycle.nodes[node].declared_features;
    any_declares = any_declares || !declared.empty();
    for (const std::string_view feature : needed) {
      if (std::ranges::count(declared, feature) == 0) lacking.Add(node);
    }
  });
  // Otherwise the cluster has the feature gate off, and this plugin with it.
  if (any_declares) feasibility.Reject(std::move(lacking), Rejection::kNodeFeature);
}

}  // namespace rebalancer::scheduler
