#include "rebalancer/strategies/registry.h"

#include <algorithm>
#include <array>

#include "parsers.h"

namespace rebalancer::strategies {
namespace {

using enum ExtensionPoint;

constexpr auto kStrategies = std::to_array<StrategyInfo>({
    {"RemoveDuplicates", kBalance, ParseRemoveDuplicates},
    {"RemoveZoneImbalance", kBalance, ParseRemoveZoneImbalance},
    {"RemovePodsViolatingInterPodAntiAffinity", kDeschedule, ParseInterPodAntiAffinity},
    {"RemovePodsViolatingTopologySpreadConstraint", kBalance, ParseTopologySpread},
    {"RemovePodsViolatingInterPodAffinity", kDeschedule, ParseInterPodAffinity},
    {"RemovePodsViolatingNodeAffinity", kDeschedule, ParseNodeAffinity},
    {"RemovePodsViolatingNodeTaints", kDeschedule, ParseNodeTaints},
    {"LowNodeUtilization", kBalance, ParseLowNodeUtilization},
    {"HighNodeUtilization", kBalance, ParseHighNodeUtilization},
    {"PodLifeTime", kDeschedule, ParsePodLifeTime},
    {"RemoveFailedPods", kDeschedule, ParseRemoveFailedPods},
    {"RemovePodsHavingTooManyRestarts", kDeschedule, ParseTooManyRestarts},
});

}  // namespace

StrategyConfig StrategyInfo::Configure(const document::Value& args) const {
  StrategyConfig config = {.name = std::string(name)};
  parse(args, config);
  args.CheckKeys(document::UnknownKeys::kRefuse);
  return config;
}

std::span<const StrategyInfo> AllStrategies() { return kStrategies; }

const StrategyInfo* FindStrategy(std::string_view name) {
  const auto* found = std::ranges::find(kStrategies, name, &StrategyInfo::name);
  return found == kStrategies.end() ? nullptr : found;
}

}  // namespace rebalancer::strategies
