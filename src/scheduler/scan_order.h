#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "rebalancer/cluster/node_index.h"

namespace rebalancer::scheduler {

// How many feasible nodes the scheduler finds before it stops looking.
size_t SampleSize(size_t nodes, int32_t percentage_of_nodes_to_score);

using ScanOrder = std::vector<cluster::NodeId>;

// The scheduler takes one node from each zone in turn, in the order in which it learned of them.
// That is name order for those it found at start-up and creation order for the rest. We cannot know
// when it started, so these are the orders for several start times, or one where all agree.
std::vector<ScanOrder> PlausibleScanOrders(const cluster::NodeIndex& nodes);

}  // namespace rebalancer::scheduler
