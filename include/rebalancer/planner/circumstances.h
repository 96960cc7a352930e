#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "rebalancer/base/time.h"
#include "rebalancer/planner/hold.h"
#include "rebalancer/scheduler/kubernetes_version.h"
#include "rebalancer/strategies/strategy.h"
#include "rebalancer/strategies/usage.h"

namespace rebalancer::planner {

enum class BudgetSource : uint8_t {
  kModel,           // Worked out from the pods, as if the disruption controller kept up.
  kModelAndStatus,  // The API server's own count must agree, since an eviction follows.
};

// What the planner must know beyond the cluster and the policy. It reads this afresh at each step.
struct Circumstances {
  Time now;
  scheduler::KubernetesVersion version;
  strategies::Usage usage;
  // Narrows what may move and what is reported, never what is counted.
  strategies::Scope focus;
  BudgetSource budget_source = BudgetSource::kModel;

  std::optional<Hold> everything_held;
  std::map<cluster::WorkloadId, Hold> held_workloads;
  std::map<std::string, Hold> held_schedulers;  // By schedulerName.
  // Why no move may be steered, whatever the policy says, and what to do about it.
  std::optional<std::string> steering_fault;
  // An earlier run's eviction under allowPending still waits for its node.
  bool replacement_awaits_node = false;
};

}  // namespace rebalancer::planner
