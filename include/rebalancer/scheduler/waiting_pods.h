#pragma once

#include <optional>

#include "rebalancer/cluster/cluster.h"
#include "rebalancer/scheduler/scheduler.h"

namespace rebalancer::scheduler {

// Pods that are already waiting go before a replacement. This keeps room for each one that fits, on
// its likeliest node, highest priority first. With `freed`, it tries only those with room on that
// node.
void PlaceWaitingPods(const Scheduler& scheduler, cluster::Trial& trial,
                      std::optional<cluster::NodeId> freed = std::nullopt);

// For a what-if: the same, but the pods count as running there.
void StartWaitingPods(const Scheduler& scheduler, cluster::Trial& trial);

}  // namespace rebalancer::scheduler
