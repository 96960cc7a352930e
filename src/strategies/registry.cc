#include "rebalancer/strategies/registry.h"

#include <algorithm>
#include <array>

namespace rebalancer::strategies {

// One row for each strategy. Its file defines the function ParseNAME.
// clang-format off
#define REBALANCER_STRATEGIES(ROW) \
  ROW(RemoveDuplicates, kBalance) \
  ROW(RemoveZoneImbalance, kBalance) \
  ROW(RemovePodsViolatingInterPodAntiAffinity, kDeschedule) \
  ROW(RemovePodsViolatingTopologySpreadConstraint, kBalance) \
  ROW(RemovePodsViolatingInterPodAffinity, kDeschedule) \
  ROW(RemovePodsViolatingNodeAffinity, kDeschedule) \
  ROW(RemovePodsViolatingNodeTaints, kDeschedule) \
  ROW(LowNodeUtilization, kBalance) \
  ROW(HighNodeUtilization, kBalance) \
  ROW(ConsolidateNodes, kBalance) \
  ROW(MakeRoomForPendingPods, kBalance) \
  ROW(PodLifeTime, kDeschedule) \
  ROW(RemoveFailedPods, kDeschedule) \
  ROW(RemovePodsHavingTooManyRestarts, kDeschedule)
// clang-format on

#define REBALANCER_DECLARE(name, point) \
  void Parse##name(const document::Value& args, StrategyConfig& config);
REBALANCER_STRATEGIES(REBALANCER_DECLARE)

namespace {

#define REBALANCER_LIST(name, point) {#name, ExtensionPoint::point, Parse##name},
constexpr auto kStrategies = std::to_array<StrategyInfo>({REBALANCER_STRATEGIES(REBALANCER_LIST)});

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
