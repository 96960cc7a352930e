#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rebalancer/api/placement.h"

namespace rebalancer::scheduler {

// The kube-scheduler plugins that bear on a landing, in the order in which they filter.
enum class Plugin : uint8_t {
  kNodeUnschedulable,
  kTaintToleration,
  kNodeAffinity,
  kNodePorts,
  kNodeResourcesFit,
  kVolumeRestrictions,
  kNodeVolumeLimits,
  kVolumeBinding,
  kVolumeZone,
  kPodTopologySpread,
  kInterPodAffinity,
  kBalancedAllocation,
  kImageLocality,
};
inline constexpr size_t kPluginCount = static_cast<size_t>(Plugin::kImageLocality) + 1;

// As kube-scheduler spells it.
std::string_view NameOf(Plugin plugin);

struct PluginUse {
  bool filters = false;
  int32_t weight = 0;  // 0: it does not score.
};
std::array<PluginUse, kPluginCount> DefaultPlugins();

enum class FitStrategy : uint8_t { kLeastAllocated, kMostAllocated, kRequestedToCapacityRatio };

struct WeightedResource {
  std::string name;
  int64_t weight = 1;
};

struct ShapePoint {
  int64_t utilization = 0;  // 0 to 100.
  int64_t score = 0;        // 0 to 10.
};

// One profile of a KubeSchedulerConfiguration. The defaults are kube-scheduler's.
struct Profile {
  std::string scheduler_name = "default-scheduler";
  std::array<PluginUse, kPluginCount> plugins = DefaultPlugins();
  int32_t percentage_of_nodes_to_score = 0;

  FitStrategy fit_strategy = FitStrategy::kLeastAllocated;
  std::vector<WeightedResource> fit_resources = {{"cpu"}, {"memory"}};
  std::vector<ShapePoint> shape;
  std::vector<std::string> ignored_resources;
  std::vector<std::string> ignored_resource_groups;
  std::vector<std::string> balanced_resources = {"cpu", "memory"};

  // Unset: the system defaults.
  std::optional<std::vector<api::TopologySpreadConstraint>> default_constraints;
  api::NodeAffinity added_affinity;
  int32_t hard_pod_affinity_weight = 1;
  bool ignore_preferred_terms_of_existing_pods = false;

  // What keeps us from predicting it, such as "an extender" or "the plugin Coscheduling".
  std::optional<std::string> unmodelled;
  bool filters_are_known = true;  // Whatever is unmodelled only scores.

  const PluginUse& operator[](Plugin plugin) const { return plugins[static_cast<size_t>(plugin)]; }
  PluginUse& operator[](Plugin plugin) { return plugins[static_cast<size_t>(plugin)]; }
};

struct Config {
  std::string description = "default profile (assumed)";
  std::vector<Profile> profiles = {Profile()};

  // Null for a scheduler that we know nothing of.
  const Profile* Find(std::string_view scheduler_name) const;
};

}  // namespace rebalancer::scheduler
