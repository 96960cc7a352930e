#pragma once

#include <map>
#include <vector>

#include "packing/node_task.h"
#include "packing/packer.h"

namespace rebalancer::planner {

struct ConsolidationTerms {
  int64_t nodes_freed_so_far = 0;
  cluster::NodeSet take_no_pods;
  bool as_a_later_run = false;  // To which the pods that this one has moved are like any other.
};

// The cluster as a PackingProblem, and the way back from its numbers.
struct Inventory {
  // `plan` gets a verdict for each node, and the pods that cannot move.
  static Inventory Take(const Rehearsal& rehearsal, const ConsolidationTerms& terms,
                        PackingPlan& plan);

  PackingProblem problem;
  std::vector<const cluster::Pod*> pods;  // As problem.pods.
  std::vector<Hold> holds;                // For lack of each of problem.allowances.
};

// Notes that the pod keeps its node.
void KeepNodeFor(const cluster::Pod& pod, const Hold& hold, const Rehearsal& rehearsal,
                 PackingPlan& plan);

}  // namespace rebalancer::planner
