#pragma once

#include <optional>
#include <vector>

#include "execution/environment.h"
#include "execution/move_state.h"
#include "rebalancer/planner/circumstances.h"

// What stops every move, in `plan` as in `run`.
namespace rebalancer::controller {

// A pause, or a time outside the policy's windows.
std::optional<planner::Hold> CheckSchedule(const policy::Pacing& pacing, PauseState pause,
                                           Time now);

// Holds what must wait for these moves, which the run does not stay for.
void ApplyBrakes(const std::vector<const TrackedMove*>& moves, const policy::Pacing& pacing,
                 planner::Circumstances& circumstances);

// For a plan: judges the moves that earlier runs left open as `run` would, and holds the same.
void ReviewOpenMoves(Memory memory, const cluster::Cluster& cluster, const policy::Policy& policy,
                     planner::Circumstances& circumstances);

}  // namespace rebalancer::controller
