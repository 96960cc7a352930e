#pragma once

#include <optional>

#include "rebalancer/cluster/cluster.h"
#include "rebalancer/controller/memory.h"
#include "rebalancer/planner/circumstances.h"
#include "rebalancer/policy/policy.h"

namespace rebalancer::controller {

// A pause, or a time outside the policy's windows.
std::optional<planner::Hold> CheckSchedule(const policy::Pacing& pacing, bool paused, Time now);

planner::Hold MissingReplacement(const std::string& workload);

planner::Hold BackgroundEviction();

// Looks at what became of the moves that earlier runs left open: closes those that have ended,
// backs off from those that took too long, and holds what must wait for the rest.
void ReviewOpenMoves(Memory& memory, const cluster::Cluster& cluster, const policy::Pacing& pacing,
                     planner::Circumstances& circumstances);

}  // namespace rebalancer::controller
