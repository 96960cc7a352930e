#include "../plugins.h"

namespace rebalancer::scheduler {

void FilterNodeUnschedulable(const Cycle& cycle, Feasibility& feasibility) {
  feasibility.KeepOnly(cycle.nodes.OpenTo(*cycle.spec.node_rules), Rejection::kCordoned);
}

}  // namespace rebalancer::scheduler
