#pragma once

#include <optional>
#include <vector>

#include "packing/node_task.h"

namespace rebalancer::planner {

struct TaskCheck {
  std::optional<Hold> obstacle;  // The task can no longer succeed.
  bool done = false;
  std::vector<Decision> ready;  // The moves that can begin now. Each takes those before it as made.
  std::vector<HeldPod> waiting;  // For a budget.
};

// Rehearses all that is left of the task on the cluster as it is now.
TaskCheck CheckTask(const Evaluator& evaluator, Ledger& ledger, const NodeTask& task);

}  // namespace rebalancer::planner
