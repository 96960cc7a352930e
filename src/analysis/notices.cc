#include "rebalancer/analysis/notices.h"

#include <algorithm>
#include <initializer_list>
#include <set>
#include <string_view>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace rebalancer::analysis {
namespace {

bool PrefersFullNodes(const scheduler::Profile& profile) {
  if (profile[scheduler::Plugin::kNodeResourcesFit].weight == 0) return false;
  if (profile.fit_strategy != scheduler::FitStrategy::kRequestedToCapacityRatio)
    return profile.fit_strategy == scheduler::FitStrategy::kMostAllocated;
  return !profile.shape.empty() && profile.shape.back().score > profile.shape.front().score;
}

std::set<std::string_view> EnabledThat(strategies::Tendency tendency,
                                       const planner::Settings& settings) {
  std::set<std::string_view> names;
  for (const planner::Profile& profile : settings.profiles) {
    for (const strategies::StrategyConfig& strategy : profile.strategies) {
      if (strategy.tendency == tendency) names.insert(strategy.name);
    }
  }
  return names;
}

}  // namespace

std::vector<std::string> Notices(const planner::Settings& settings) {
  const std::vector<scheduler::Profile>& profiles = settings.scheduler.profiles;
  std::vector<std::string> notices;
  if (settings.steer) return notices;
  const auto packing = EnabledThat(strategies::Tendency::kPacks, settings);
  if (std::ranges::none_of(profiles, PrefersFullNodes) && !packing.empty()) {
    notices.push_back(
        fmt::format("{} packs pods, but the scheduler prefers empty nodes (LeastAllocated) "
                    "and would put most of them back, so few will move. Set rebalancer.steer, or "
                    "set its scoring strategy to "
                    "MostAllocated and tell us with --scheduler-config.",
                    fmt::join(packing, ", ")));
  }
  const auto spreading = EnabledThat(strategies::Tendency::kSpreads, settings);
  if (std::ranges::all_of(profiles, PrefersFullNodes) && !spreading.empty()) {
    notices.push_back(fmt::format(
        "The scheduler prefers full nodes (MostAllocated), which works against {}: pods that it "
        "would put back are left alone. A DoNotSchedule spread constraint makes a workload spread.",
        fmt::join(spreading, ", ")));
  }
  return notices;
}

}  // namespace rebalancer::analysis
