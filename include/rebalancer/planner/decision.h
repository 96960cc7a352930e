#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "rebalancer/cluster/cluster.h"
#include "rebalancer/planner/plan.h"
#include "rebalancer/planner/scales.h"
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
struct Claim {
  const ActiveStrategy* by;
  strategies::Measure measure;
};

enum class Replacement : uint8_t {
  kPredicted,
  kUnpredicted,  // A pod that is not Ready is cleaned up wherever its replacement goes.
  kAwaitsNode,   // By allowPending.
  kNone,         // The pod has finished, or has no owner.
};

// A move that has passed every check. It points into the Cluster as it is now.
struct Decision {
  const cluster::Pod* pod;
  Claim claim;
  Method method = Method::kEvict;
  Replacement replacement = Replacement::kNone;
  std::optional<Allowance> allowance;
  double confidence = 1;
  const cluster::PodSpec* spec = nullptr;  // The replacement's, if there will be one.
  // The rest is set for Replacement::kPredicted.
  cluster::NodeId likeliest = cluster::kNoNode;  // Among the gains.
  std::optional<scheduler::Forecast> forecast;
  std::optional<Scales> scales;
};

Move Describe(const Decision& decision, const cluster::NodeIndex& nodes);

// What a landing on one node would mean, kept to judge the real one.
struct Outlook {
  Name node;
  double chance;
  bool gain;
};

// For every node, in name order. Empty unless the replacement is predicted.
std::vector<Outlook> OutlooksOf(const Decision& decision, const cluster::NodeIndex& nodes);

}  // namespace rebalancer::planner
