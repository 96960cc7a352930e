#pragma once

#include "evaluation/evaluator.h"

// When a fence may stay up on a node that no plan is clearing.
namespace rebalancer::planner {

// It has been freed, may still go, and its time is not up. Whatever the policy, since it may have
// been freed under another.
bool IsKeptEmpty(const strategies::Context& context, cluster::NodeId node);

// The fewest fenced nodes that would take the pods which fit nowhere else.
cluster::NodeSet FindNeededNodes(const Evaluator& evaluator, const Ledger& ledger);

}  // namespace rebalancer::planner
