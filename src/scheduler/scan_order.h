#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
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

// A sample is tried from the start of each block.
inline size_t BlocksInEach(size_t orders) { return orders == 1 ? 64 : 32; }

template <typename Node>
std::span<Node> BlockOf(std::span<Node> order, size_t block, size_t blocks) {
  const size_t begin = order.size() * block / blocks;
  return order.subspan(begin, order.size() * (block + 1) / blocks - begin);
}

}  // namespace rebalancer::scheduler
