#pragma once

#include <variant>
#include <vector>

#include "evaluation/evaluator.h"

namespace rebalancer::planner {

// Those that the scheduler has found no node for, highest priority first and then the oldest.
std::vector<const cluster::Pod*> UnschedulablePods(const cluster::Cluster& cluster);

// The nodes on which only room is lacking, or why none is to be made for the pod.
std::variant<cluster::NodeSet, Hold> NodesForRoom(const Evaluator& evaluator,
                                                  const ActiveStrategy& by,
                                                  const cluster::Pod& pod);

}  // namespace rebalancer::planner
