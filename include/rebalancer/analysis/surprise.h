#pragma once

#include "rebalancer/cluster/store.h"
#include "rebalancer/scheduler/config.h"
#include "rebalancer/scheduler/kubernetes_version.h"

namespace rebalancer::analysis {

// A landing with a smaller chance than this is a surprise.
inline constexpr double kSurprisingChance = 0.01;

// The scheduler has just bound `pod`, or has found no node for it. True if our model of the
// scheduler, given the store as it is now, would not have. It builds a Cluster, so call it seldom.
bool ContradictsModel(const cluster::Store& store, const cluster::PodRecord& pod,
                      const scheduler::Config& config, scheduler::KubernetesVersion version);

}  // namespace rebalancer::analysis
