#pragma once

#include <utility>

#include "rebalancer/strategies/declared_rules.h"
#include "rebalancer/strategies/strategy.h"

namespace rebalancer::strategies {

// Calls `visit` for each live pod with its replicas' counts, by domain and in all, and with whether
// those are other replicas than the last pod's.
template <typename Visit>
void ForEachReplica(const cluster::Workload& workload, const cluster::Topology& topology,
                    Visit visit) {
  const cluster::Census* counted = nullptr;
  std::optional<cluster::DomainCounts> counts;
  for (const cluster::Pod* pod : workload.pods) {
    if (!pod->live()) continue;
    const cluster::Census& replicas = workload.ReplicasOf(*pod);
    const bool others = std::exchange(counted, &replicas) != &replicas;
    if (others) counts = replicas.By(topology, cluster::Counting::kLive);
    visit(*pod, *counts, replicas.Total(cluster::Counting::kLive), others);
  }
}

}  // namespace rebalancer::strategies
