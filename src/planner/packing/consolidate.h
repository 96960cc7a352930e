#pragma once

#include "packing/node_task.h"

namespace rebalancer::planner {

// Chooses the nodes to free and a place for each of their pods.
PackingPlan PlanConsolidation(Rehearsal& rehearsal, int64_t nodes_freed_so_far);

}  // namespace rebalancer::planner
