#include <algorithm>
#include <array>
#include <limits>
#include <map>

#include <fmt/core.h>

#include "readers.h"

namespace rebalancer::policy {
namespace {

using scheduler::Plugin;
using enum scheduler::Plugin;

// In-tree plugins that do not change where the pods that we predict land.
constexpr auto kNeutralPlugins = std::to_array<std::string_view>(
    {"SchedulingGates", "PrioritySort", "NodeName", "DefaultPreemption", "DefaultBinder",
     "DynamicResources", "NodeDeclaredFeatures", "EBSLimits", "GCEPDLimits", "AzureDiskLimits",
     "CinderLimits"});

// Without its first half, each of these fails or computes something else.
constexpr std::array kNeedPreFilter = {kNodePorts,     kNodeResourcesFit,  kVolumeRestrictions,
                                       kVolumeBinding, kPodTopologySpread, kInterPodAffinity};
constexpr std::array kNeedPreScore = {kTaintToleration, kPodTopologySpread, kInterPodAffinity,
                                      kBalancedAllocation};
// These reject nodes in preFilter already.
constexpr std::array kRejectInPreFilter = {kNodeAffinity, kVolumeBinding};

Names InTreePlugins() {
  Names names(kNeutralPlugins.begin(), kNeutralPlugins.end());
  for (size_t i = 0; i < scheduler::kPluginCount; ++i)
    names.push_back(NameOf(static_cast<Plugin>(i)));
  return names;
}

enum class Effect : uint8_t { kScoresOnly, kAny };

// The two lists of one extension point.
class PluginSet {
 public:
  PluginSet(const Value& lists, scheduler::Profile& profile, Effect effect = Effect::kAny) {
    const Names known = InTreePlugins();
    for (const Value& item : lists["enabled"].Items()) {
      const std::string name = ReadName(item["name"]);
      // An entry replaces the default one whole, so without a weight it weighs 1.
      const int64_t weight = item["weight"].Int(0, std::numeric_limits<int32_t>::max()).value_or(0);
      enabled_.emplace(name, std::max<int32_t>(1, static_cast<int32_t>(weight)));
      if (std::ranges::count(known, name) > 0) continue;
      profile.unmodelled = "the plugin " + name;
      if (effect == Effect::kAny) profile.filters_are_known = false;
    }
    for (const Value& item : lists["disabled"].Items()) {
      Tolerate(item, {"weight"});
      const std::string& name = disabled_.emplace_back(ReadName(item["name"]));
      if (name != "*" && std::ranges::count(known, name) == 0) {
        item["name"].Warn("no such plugin, so this disables nothing" + Suggestion(name, known));
      }
    }
  }

  // The plugin's weight here, given the one that it inherits. 0: it does not run.
  int32_t Resolve(Plugin plugin, int32_t inherited) const {
    const std::string name(NameOf(plugin));
    if (const auto found = enabled_.find(name); found != enabled_.end()) return found->second;
    const bool disabled =
        std::ranges::count(disabled_, name) + std::ranges::count(disabled_, "*") > 0;
    return disabled ? 0 : inherited;
  }

 private:
  std::map<std::string, int32_t> enabled_;
  std::vector<std::string> disabled_;
};

}  // namespace

// multiPoint inherits from the defaults, and each single extension point from multiPoint.
void ReadSchedulerPlugins(const Value& plugins, scheduler::Profile& profile) {
  const PluginSet multi_point(plugins["multiPoint"], profile);
  const PluginSet pre_filter(plugins["preFilter"], profile);
  const PluginSet filter(plugins["filter"], profile);
  const PluginSet pre_score(plugins["preScore"], profile, Effect::kScoresOnly);
  const PluginSet score(plugins["score"], profile, Effect::kScoresOnly);
  for (const char* key : {"preEnqueue", "queueSort", "postFilter", "reserve", "permit", "preBind",
                          "bind", "postBind", "placementGenerate", "placementScore"}) {
    const PluginSet only_for_unknown_plugins(plugins[key], profile);
  }

  for (size_t i = 0; i < scheduler::kPluginCount; ++i) {
    const auto plugin = static_cast<Plugin>(i);
    scheduler::PluginUse& use = profile[plugin];  // By default, each does all that it can.
    const int32_t inherited = multi_point.Resolve(plugin, std::max(1, use.weight));
    use.filters = use.filters && filter.Resolve(plugin, inherited) > 0;
    if (use.weight > 0) use.weight = score.Resolve(plugin, inherited);

    const auto cannot_model = [&](const auto& affected, std::string_view how) {
      if (std::ranges::count(affected, plugin) == 0) return;
      profile.unmodelled = fmt::format("{} {}", NameOf(plugin), how);
      profile.filters_are_known = false;
    };
    const bool pre_filters = pre_filter.Resolve(plugin, inherited) > 0;
    if (use.filters && !pre_filters) cannot_model(kNeedPreFilter, "without its preFilter");
    if (!use.filters && pre_filters) cannot_model(kRejectInPreFilter, "in preFilter only");
    if (use.weight > 0 && pre_score.Resolve(plugin, inherited) == 0) {
      cannot_model(kNeedPreScore, "without its preScore");
    }
  }
}

}  // namespace rebalancer::policy
