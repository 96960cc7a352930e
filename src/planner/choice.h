#pragma once

#include <optional>
#include <vector>

#include "candidates.h"
#include "judge.h"
#include "rebalancer/planner/plan.h"

namespace rebalancer::planner {

struct Choice {
  std::optional<Decision> decision;
  std::vector<HeldPod> held;  // All the candidates, when none can move.
};

// The first of a workload's candidates that can move.
Choice Choose(const Judge& judge, const cluster::Workload& workload, Candidates candidates);

HeldPod HoldPod(const cluster::Pod& pod, const Claim& claim, std::shared_ptr<const Hold> hold);

}  // namespace rebalancer::planner
