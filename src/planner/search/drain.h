#pragma once

#include <string>
#include <vector>

#include "evaluation/evaluator.h"
#include "search/ledger.h"

namespace rebalancer::planner {

// A node to be emptied whole.
struct Drain {
  const ActiveStrategy* by;
  std::string node;
};

// One of the two is empty. Both are, for a node that has nothing left to move.
struct DrainVerdict {
  std::vector<Decision> decisions;  // Each takes those before it as made.
  std::vector<HeldPod> held;
};

// Tries all the node's moves in the model and the ledger, and leaves both as they were.
DrainVerdict EvaluateDrain(const Evaluator& evaluator, const Drain& drain,
                           const strategies::Scope& focus, Ledger& ledger);

}  // namespace rebalancer::planner
