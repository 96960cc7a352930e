#pragma once

#include <vector>

#include "rebalancer/cluster/cluster.h"
#include "rebalancer/strategies/measure.h"

namespace rebalancer::strategies {

// Tiers 1 and 2: the rules that `pod` carries, and other pods' rules that select it. They are
// measured whichever strategies run. `pod` has been lifted out; pod.node is where it was.
void AddDeclaredCosts(const cluster::Cluster& cluster, const cluster::Pod& pod,
                      std::vector<PlacementCost>& costs);

Measure MeasureOf(const cluster::AffinityRule& rule);
Measure MeasureOf(const cluster::SpreadRule& rule);

// Job pods come and go, so a rule is not judged by them.
bool CountsFor(const cluster::Pod& pod, const cluster::PodGroup& group);

// Counts the pairs of the pod's replicas that share a domain.
PlacementCost SharedDomains(Measure measure, const cluster::Pod& pod,
                            const cluster::Topology& topology);

}  // namespace rebalancer::strategies
