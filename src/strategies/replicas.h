#pragma once

#include <utility>

#include "rebalancer/strategies/strategy.h"

namespace rebalancer::strategies {

// Counts the pairs of the workload's replicas that share a domain.
inline Gauge SharedDomains(Measure measure, const cluster::Workload& workload,
                           const cluster::Topology& topology) {
  return {measure, [others = workload.census.By(topology, cluster::Counting::kLive)](
                       cluster::NodeId node) { return others.Beside(node); }};
}

}  // namespace rebalancer::strategies
