#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rebalancer/cluster/cluster.h"
#include "rebalancer/planner/planner.h"
#include "rebalancer/scheduler/forecast.h"

namespace rebalancer::analysis {

struct NodeExplanation {
  planner::Name name;
  std::string zone;
  std::vector<std::string> reasons;             // Why it does not fit.
  std::optional<scheduler::NodeScores> scores;  // Set when it fits.
  double chance = 0;
};

// What would become of one pod, were it the first to be looked at. It outlives the Cluster.
struct Explanation {
  cluster::Shared<cluster::PodRecord> pod;
  planner::Planner::Opinion opinion;
  // Unset for a pod that waits for a node: then the nodes are judged for the pod itself.
  std::optional<scheduler::Victim> timing;
  std::optional<scheduler::Unknown> unknown;  // Why the nodes below may be wrong, or are missing.
  bool sampled = false;
  bool preempts = false;
  std::vector<NodeExplanation> nodes;  // Those that fit, best first; then the others by name.
};

// May leave pods that were waiting on their likeliest nodes.
Explanation ExplainPod(cluster::Cluster& cluster, const cluster::Pod& pod,
                       const planner::Settings& settings,
                       const planner::Circumstances& circumstances);

}  // namespace rebalancer::analysis
