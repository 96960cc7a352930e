#pragma once

#include <utility>

#include "rebalancer/strategies/strategy.h"

namespace rebalancer::strategies {

// Pods that stand in for each other and could share a place: not bare, static or a DaemonSet's.
inline bool HasReplicas(const cluster::Workload& workload) {
  using enum cluster::OwnerKind;
  return workload.kind != kNone && workload.kind != kDaemonSet && workload.owner.kind != "Node";
}

// Counts the pairs of the workload's replicas that share a domain.
inline Gauge SharedDomains(Measure measure, const cluster::Workload& workload,
                           const cluster::Topology& topology) {
  return {measure, [others = workload.census.By(topology, cluster::Counting::kLive)](
                       cluster::NodeId node) { return others.Beside(node); }};
}

}  // namespace rebalancer::strategies
