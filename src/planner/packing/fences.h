#pragma once

#include <vector>

#include "evaluation/evaluator.h"

// When a fence may stay up on a node that no plan is clearing.
namespace rebalancer::planner {

// It has been freed, may still go, and its time is not up.
bool IsKeptEmpty(const strategies::Context& context, const std::vector<ActiveStrategy>& strategies,
                 cluster::NodeId node);

// The fewest fenced nodes that would take the pods which fit nowhere else.
cluster::NodeSet FindNeededNodes(const Evaluator& evaluator, const Ledger& ledger);

}  // namespace rebalancer::planner
