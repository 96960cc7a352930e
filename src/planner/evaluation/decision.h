#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "evaluation/gain_rule.h"
#include "rebalancer/cluster/cluster.h"
#include "rebalancer/planner/command.h"
#include "rebalancer/planner/settings.h"
#include "rebalancer/scheduler/forecast.h"

namespace rebalancer::planner {

// A strategy of the policy, for the length of one run.
struct ActiveStrategy {
  const Profile* profile;
  const strategies::StrategyConfig* config;
  std::unique_ptr<strategies::Strategy> strategy;
};

// One strategy's wish that a pod should go.
struct EvictionReason {
  const ActiveStrategy* by;
  strategies::Measure measure;
};

// A move that has passed every check. It points into the Cluster as it is now.
struct Decision {
  const cluster::Pod* pod;
  EvictionReason reason;
  Method method = Method::kEvict;
  Replacement replacement = Replacement::kNone;
  std::optional<Allowance> allowance;
  double confidence = 1;
  const cluster::PodSpec* spec = nullptr;  // The replacement's, if there will be one.
  // The rest is set for Replacement::kPredicted.
  cluster::NodeId likeliest = cluster::kNoNode;  // Among the gains.
  std::optional<scheduler::Forecast> forecast;
  std::optional<GainRule> gain_rule;
  // For a steered move, whose forecast has no landings: `likeliest`, then those that are as good.
  std::vector<cluster::NodeId> targets;
  std::optional<Steer> steer;
  // For a packing strategy: every node that would do. Its caller picks the target.
  cluster::NodeSet places;
  std::vector<Request> preparations;  // Go before the method's own requests.

  void AimAt(cluster::NodeId node) { targets = {likeliest = node}; }
};

Move Describe(const Decision& decision, const cluster::NodeIndex& nodes);

// Without its outlooks.
Step StepOf(const Decision& decision, const cluster::NodeIndex& nodes);

// For every node, in name order. Empty unless the replacement is predicted.
std::vector<Outlook> OutlooksOf(const Decision& decision, const cluster::NodeIndex& nodes);

}  // namespace rebalancer::planner
