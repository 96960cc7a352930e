#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "rebalancer/cluster/node_set.h"
#include "rebalancer/strategies/measure.h"

namespace rebalancer::planner {

struct LandingVerdict {
  // The first of the sought measures that falls, whatever else happens.
  std::optional<strategies::Measure> improves;
  // A measure that rises in the first tier where anything changes, or a hard rule that worsens.
  std::optional<strategies::Measure> worsens;
  // `improves`, unless something worsens.
  std::optional<strategies::Measure> gain;

  bool BreaksHardRule() const {
    return worsens && TierOf(*worsens) == strategies::Tier::kHardRules;
  }
};

enum class Standard : uint8_t {
  kGain,
  // The gain lies in several moves together, so a landing need only make no measure rise.
  kNoHarm,
};

// The decision rule, for one pod: weighs a landing against the node that the pod leaves.
class GainRule {
 public:
  // `sought` are the measures of the strategies that propose the pod, best first. With
  // Measure::kNone among them, any landing that breaks no hard rule is a gain.
  GainRule(std::vector<strategies::PlacementCost> costs, cluster::NodeId origin,
           std::span<const strategies::Measure> sought, Standard standard = Standard::kGain);

  LandingVerdict Judge(cluster::NodeId landing) const;
  std::vector<LandingVerdict> Judge(std::span<const cluster::NodeId> landings) const;
  // Takes out of `nodes` some on which no sought measure can fall.
  void KeepPromising(cluster::NodeSet& nodes) const;
  // The members of `nodes` on which a landing is a gain.
  cluster::NodeSet GainsAmong(cluster::NodeSet nodes) const;
  // Keeps the nodes that are best by the first measure, of those the best by the next, and so on.
  void KeepBest(std::vector<cluster::NodeId>& nodes) const;
  Standard standard() const { return standard_; }
  // Some hard rule could be broken by a landing that the scheduler allows.
  bool WatchesHardRules() const;

 private:
  // A set of measures, one bit each.
  using Measures = uint16_t;
  struct Shift;

  LandingVerdict VerdictOn(const Shift& shift) const;

  std::vector<strategies::PlacementCost> costs_;  // In the order of their measures.
  std::vector<int64_t> at_origin_;
  Measures sought_ = 0;
  bool cleans_up_;
  Standard standard_;
};

}  // namespace rebalancer::planner
