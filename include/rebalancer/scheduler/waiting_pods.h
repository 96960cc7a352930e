#pragma once

#include <optional>

#include "rebalancer/cluster/cluster.h"
#include "rebalancer/scheduler/scheduler.h"

namespace rebalancer::scheduler {

// Pods that are already waiting go before a replacement. This puts each one that fits on its
// likeliest node, highest priority first. With `freed`, it tries only those with room on that node.
void PlaceWaitingPods(const Scheduler& scheduler, cluster::Trial& trial,
                      std::optional<cluster::NodeId> freed = std::nullopt);

}  // namespace rebalancer::scheduler
