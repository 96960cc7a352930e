#pragma once

#include <optional>
#include <vector>

#include "evaluation/evaluator.h"
#include "rebalancer/planner/plan.h"
#include "search/candidates.h"

namespace rebalancer::planner {

struct Choice {
  std::optional<Decision> decision;
  std::vector<HeldPod> held;  // All the candidates, when none can move.
};

// The first of a workload's candidates that can move.
Choice Choose(const Evaluator& evaluator, const cluster::Workload& workload, Candidates candidates);

// The scheduler knows nothing of the room that we keep for late replacements. So a move must hold
// without their stand-ins too, which is how it will really be placed, and must not take their room.
void RespectReservations(const Evaluator& evaluator, const Ledger& ledger, Choice& choice);

HeldPod HoldPod(const cluster::Pod& pod, const EvictionReason& reason,
                std::shared_ptr<const Hold> hold);

}  // namespace rebalancer::planner
