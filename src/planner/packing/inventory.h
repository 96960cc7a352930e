#pragma once

#include <map>
#include <vector>

#include "packing/node_task.h"
#include "packing/packer.h"

namespace rebalancer::planner {

// The cluster as a PackingProblem, and the way back from its numbers.
struct Inventory {
  // `plan` gets a verdict for each node, and the pods that cannot move.
  static Inventory Take(const Rehearsal& rehearsal, int64_t nodes_freed_so_far, PackingPlan& plan);

  PackingProblem problem;
  std::vector<const cluster::Pod*> pods;  // As problem.pods.
  std::vector<Hold> holds;                // For lack of each of problem.allowances.
};

// Notes that the pod keeps its node.
void KeepNodeFor(const cluster::Pod& pod, const Hold& hold, const Rehearsal& rehearsal,
                 PackingPlan& plan);

}  // namespace rebalancer::planner
