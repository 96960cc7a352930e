#pragma once

#include <algorithm>
#include <vector>

#include "rebalancer/planner/scales.h"
#include "rebalancer/scheduler/scheduler.h"

namespace rebalancer::planner {

// One for each landing.
inline std::vector<Weighing> WeighLandings(const Scales& scales,
                                           const scheduler::Prediction& prediction) {
  std::vector<cluster::NodeId> nodes(prediction.landings.size());
  std::ranges::transform(prediction.landings, nodes.begin(), &scheduler::Landing::node);
  return scales.Weigh(nodes);
}

// One for each member, in node order.
inline std::vector<Weighing> WeighNodes(const Scales& scales, const cluster::NodeSet& set) {
  std::vector<cluster::NodeId> nodes(set.Count());
  auto next = nodes.begin();
  set.ForEach([&](cluster::NodeId node) { *next++ = node; });
  return scales.Weigh(nodes);
}

}  // namespace rebalancer::planner
