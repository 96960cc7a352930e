#pragma once

#include <vector>

#include "packing/packer.h"

namespace rebalancer::planner {

// Frees as much value as it can find, with few moves. Returns the nodes that may go, those that
// give the most for a move first. The same problem always has the same answer.
std::vector<cluster::NodeId> SearchForPacking(Packer& packer);

}  // namespace rebalancer::planner
