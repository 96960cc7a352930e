#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <utility>

#include "rebalancer/cluster/node_set.h"

namespace rebalancer::strategies {

// In the order in which they are judged: an earlier tier outweighs all later ones.
enum class Tier : uint8_t { kCleanUp, kHardRules, kPreferences, kZones, kNodes, kUtilization };
inline constexpr size_t kTierCount = static_cast<size_t>(Tier::kUtilization) + 1;

// A way in which a placement can be wrong. In the order of their tiers.
enum class Measure : uint8_t {
  kNone,  // Clean-up: the pod is at fault, not its place.
  kRequiredAntiAffinity,
  kRequiredAffinity,
  kRequiredNodeAffinity,
  kTaints,
  kHardSpread,
  kPreferredAntiAffinity,
  kPreferredAffinity,
  kSoftSpread,
  kPreferredNodeAffinity,
  kPreferredTaints,
  kZoneSharing,
  kNodeSharing,
  kOverusedNodes,
  kUnderusedNodes,
  kPendingPods,
};
inline constexpr size_t kMeasureCount = static_cast<size_t>(Measure::kPendingPods) + 1;

Tier TierOf(Measure measure);

// What it stands for, to follow "improves" or "would worsen": "the spread over zones".
std::string_view Describe(Measure measure);

// False where the pod must leave whatever the others do: clean-up, taints, required node affinity.
bool IsBalancing(Measure measure);

// One rule's part of a measure, for one pod. `cost` gives it with the pod on a given node and all
// else in place. Only differences between nodes count. It must stay valid when the pod is put back.
struct PlacementCost {
  template <typename Cost>
  PlacementCost(Measure measure, Cost cost, const cluster::NodeSet* falls_only_on = nullptr)
      : measure(measure),
        falls_only_on(falls_only_on),
        read([cost = std::move(cost)](std::span<const cluster::NodeId> nodes,
                                      std::span<int64_t> costs) {
          for (size_t i = 0; i < nodes.size(); ++i) costs[i] = cost(nodes[i]);
        }) {}

  Measure measure;
  // It counts only the pod's own replicas on a node, so packing may raise it to an even share.
  bool counts_duplicates = false;
  // If set, no other node costs less than the pod's own. It spares reading the others.
  const cluster::NodeSet* falls_only_on;
  // Of many nodes in one call, since thousands of landings can tie.
  std::function<void(std::span<const cluster::NodeId>, std::span<int64_t>)> read;
};

}  // namespace rebalancer::strategies
