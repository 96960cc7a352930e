#include <utility>

#include "../plugins.h"

namespace rebalancer::scheduler {

void FilterTaintToleration(const Cycle& cycle, Feasibility& feasibility) {
  feasibility.KeepOnly(cycle.nodes.ToleratedBy(*cycle.spec.node_rules), Rejection::kTaint);
}

std::unique_ptr<RelativeScore> ScoreTaintToleration(const Cycle& cycle) {
  std::vector<int32_t> untolerated;
  for (const cluster::NodeId node : cycle.nodes.tainted()) {
    for (const api::Taint& taint : cycle.nodes[node].taints) {
      if (taint.effect != api::TaintEffect::kPreferNoSchedule) continue;
      if (cluster::Tolerates(cycle.spec.node_rules->tolerations, taint)) continue;
      untolerated.resize(cycle.nodes.size());
      ++untolerated[node];
    }
  }
  return ShareOfLargest(std::move(untolerated), Direction::kLessIsBetter);
}

}  // namespace rebalancer::scheduler
