#pragma once

#include <span>

#include "packing/node_task.h"

namespace rebalancer::planner {

// For each of `pods` in turn, the fewest moves after which it fits. Leaves them made in
// `rehearsal`.
PackingPlan PlanRoom(Rehearsal& rehearsal, std::span<const cluster::Pod* const> pods);

}  // namespace rebalancer::planner
