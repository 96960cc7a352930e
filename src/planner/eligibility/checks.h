#pragma once

#include <cstdint>
#include <optional>

#include "rebalancer/cluster/cluster.h"
#include "rebalancer/planner/circumstances.h"
#include "rebalancer/planner/hold.h"
#include "rebalancer/planner/plan.h"
#include "rebalancer/planner/settings.h"

namespace rebalancer::planner {

// The checks that need no prediction. Each returns why the pod must stay, if it must.

struct Facts {
  const cluster::Cluster& cluster;
  const Settings& settings;
  const Circumstances& circumstances;
};

// Counted once for all of a workload's candidates.
struct ReplicaCounts {
  int32_t all = 0;  // Finished and terminating ones too.
  int32_t live = 0;
  int32_t ready = 0;
  int32_t settled = 0;  // Ready for minReadySeconds.
  int32_t steady = 0;   // And up for as long as its restarts call for.
  int32_t waiting = 0;
  int32_t terminating = 0;
  const cluster::Pod* newest = nullptr;

  static ReplicaCounts Of(const cluster::Workload& workload, Time now);
};

// When a Ready pod will have stayed up long enough to be relied on. For most, that is long past.
Time SteadyFrom(const cluster::PodRecord& pod);

// The `evict` annotation, which waives most protections.
bool ConsentsToEviction(const cluster::PodRecord& pod);

std::optional<Hold> CheckProtections(const Facts& facts, const Protections& protections,
                                     const cluster::Pod& pod, const ReplicaCounts& counts);

// That the owner would bring a like pod back, and that the workload is at rest.
std::optional<Hold> CheckOwner(const Facts& facts, const cluster::Pod& pod,
                               strategies::Measure measure, const ReplicaCounts& counts);

struct BudgetVerdict {
  std::optional<Hold> hold;
  std::optional<Allowance> allowance;
};
BudgetVerdict CheckBudgets(const Facts& facts, const cluster::Pod& pod, Method method);

Hold MissingPermission(api::Kind kind, std::string_view needed_for);

}  // namespace rebalancer::planner
