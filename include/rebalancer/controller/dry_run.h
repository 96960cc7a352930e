#pragma once

#include <string>

#include "rebalancer/analysis/cycle_report.h"
#include "rebalancer/base/status.h"
#include "rebalancer/controller/reading.h"
#include "rebalancer/policy/policy.h"
#include "rebalancer/strategies/strategy.h"

namespace rebalancer::controller {

inline constexpr const char* kDefaultStateNamespace = "kube-system";

// Adds to a live reading what `run` remembers, so that a plan or snapshot of it honours that.
// Without the right to read it, warns and goes on.
Status ReadMemoryInto(api::Origin& origin, kube::ApiClient& client,
                      const std::optional<std::string>& state_namespace);

// All that a plan needs beyond the store: back-offs, pauses and, with a client, measured usage.
Result<planner::Circumstances> GatherCircumstances(const api::Origin& origin,
                                                   const policy::Policy& policy,
                                                   kube::ApiClient* client);

// What `run` would do. Leaves `cluster` as it would be afterwards.
analysis::CycleReport DryRun(cluster::Cluster& cluster, const api::Origin& origin,
                             const policy::Policy& policy, planner::Circumstances circumstances);

}  // namespace rebalancer::controller
