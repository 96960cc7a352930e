#pragma once

#include <algorithm>
#include <vector>

#include "evaluation/gain_rule.h"
#include "rebalancer/scheduler/scheduler.h"

namespace rebalancer::planner {

// One for each landing.
inline std::vector<LandingVerdict> JudgeLandings(const GainRule& gain_rule,
                                                 const scheduler::Prediction& prediction) {
  std::vector<cluster::NodeId> nodes(prediction.landings.size());
  std::ranges::transform(prediction.landings, nodes.begin(), &scheduler::Landing::node);
  return gain_rule.Judge(nodes);
}

// One for each member, in node order.
inline std::vector<LandingVerdict> JudgeNodes(const GainRule& gain_rule,
                                              const cluster::NodeSet& set) {
  return gain_rule.Judge(set.Members());
}

}  // namespace rebalancer::planner
