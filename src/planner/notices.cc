#include "rebalancer/planner/notices.h"

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace rebalancer::planner {
namespace {

bool PrefersFullNodes(const scheduler::Profile& profile) {
  if (profile[scheduler::Plugin::kNodeResourcesFit].weight == 0) return false;
  if (profile.fit_strategy != scheduler::FitStrategy::kRequestedToCapacityRatio)
    return profile.fit_strategy == scheduler::FitStrategy::kMostAllocated;
  return !profile.shape.empty() && profile.shape.back().score > profile.shape.front().score;
}

std::vector<std::string_view> EnabledAmong(const Settings& settings,
                                           std::initializer_list<std::string_view> names) {
  std::vector<std::string_view> enabled(names);
  std::erase_if(enabled, [&](std::string_view name) {
    return std::ranges::none_of(settings.profiles, [&](const Profile& profile) {
      return std::ranges::count(profile.strategies, name, &strategies::StrategyConfig::name) > 0;
    });
  });
  return enabled;
}

}  // namespace

std::vector<std::string> Notices(const Settings& settings) {
  const std::vector<scheduler::Profile>& profiles = settings.scheduler.profiles;
  std::vector<std::string> notices;
  if (std::ranges::none_of(profiles, PrefersFullNodes) &&
      !EnabledAmong(settings, {"HighNodeUtilization"}).empty()) {
    notices.emplace_back(
        "HighNodeUtilization packs pods, but the scheduler prefers empty nodes (LeastAllocated) "
        "and would put most of them back, so few will move. Set its scoring strategy to "
        "MostAllocated, and tell us with --scheduler-config.");
  }
  const std::vector<std::string_view> spreading =
      EnabledAmong(settings, {"LowNodeUtilization", "RemoveDuplicates", "RemoveZoneImbalance"});
  if (std::ranges::all_of(profiles, PrefersFullNodes) && !spreading.empty()) {
    notices.push_back(fmt::format(
        "The scheduler prefers full nodes (MostAllocated), which works against {}: pods that it "
        "would put back are left alone. A DoNotSchedule spread constraint makes a workload spread.",
        fmt::join(spreading, ", ")));
  }
  return notices;
}

}  // namespace rebalancer::planner
