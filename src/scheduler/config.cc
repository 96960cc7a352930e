#include "rebalancer/scheduler/config.h"

#include <algorithm>

namespace rebalancer::scheduler {
namespace {

struct PluginInfo {
  std::string_view name;
  PluginUse by_default;
};

constexpr std::array<PluginInfo, kPluginCount> kPlugins = {{
    {"NodeUnschedulable", {true, 0}},
    {"TaintToleration", {true, 3}},
    {"NodeAffinity", {true, 2}},
    {"NodePorts", {true, 0}},
    {"NodeResourcesFit", {true, 1}},
    {"VolumeRestrictions", {true, 0}},
    {"NodeVolumeLimits", {true, 0}},
    {"VolumeBinding", {true, 0}},
    {"VolumeZone", {true, 0}},
    {"PodTopologySpread", {true, 2}},
    {"InterPodAffinity", {true, 2}},
    {"NodeResourcesBalancedAllocation", {false, 1}},
    {"ImageLocality", {false, 1}},
}};

}  // namespace

std::string_view NameOf(Plugin plugin) { return kPlugins[static_cast<size_t>(plugin)].name; }

std::array<PluginUse, kPluginCount> DefaultPlugins() {
  std::array<PluginUse, kPluginCount> uses;
  std::ranges::transform(kPlugins, uses.begin(), &PluginInfo::by_default);
  return uses;
}

const Profile* Config::Find(std::string_view scheduler_name) const {
  const auto found = std::ranges::find(profiles, scheduler_name, &Profile::scheduler_name);
  return found == profiles.end() ? nullptr : &*found;
}

}  // namespace rebalancer::scheduler
