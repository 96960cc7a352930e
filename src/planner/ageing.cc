#include "rebalancer/planner/ageing.h"

#include <algorithm>

#include "eligibility/checks.h"
#include "rebalancer/api/annotations.h"

namespace rebalancer::planner {
namespace {

bool GoesByAgeOrUsage(const strategies::StrategyConfig& strategy) {
  return strategy.goes_by_age || strategy.measures_usage();
}

Duration LongestMinReady(const cluster::Store::Tables& tables) {
  int32_t seconds = 0;
  for (const auto* table :
       {&tables.replica_sets, &tables.replication_controllers, &tables.stateful_sets}) {
    for (const auto& [key, owner] : *table) seconds = std::max(seconds, owner.min_ready_seconds);
  }
  return std::chrono::seconds(seconds);
}

}  // namespace

bool MayChangeWithTime(const cluster::Store& store, const Settings& settings, Time now) {
  Duration min_age{0};
  for (const Profile& profile : settings.profiles) {
    if (std::ranges::any_of(profile.strategies, GoesByAgeOrUsage)) return true;
    min_age = std::max(min_age, profile.protections.min_pod_age);
  }
  const auto runs = [now](Time start, Duration wait) {
    return wait > Duration::zero() && now - start < wait;
  };
  for (const auto& [key, node] : store.tables().nodes) {
    if (runs(node.ready_since, settings.node_warm_up)) return true;
  }
  const Duration min_ready = LongestMinReady(store.tables());
  return std::ranges::any_of(store.tables().pods, [&](const auto& pod) {
    const std::string* shield = pod->Annotation(api::annotation::kDoNotDisrupt);
    const Duration shielded =
        shield != nullptr ? ParseDuration(*shield).value_or(min_age) : min_age;
    return (pod->started && runs(*pod->started, std::max(min_age, shielded))) ||
           (min_ready > Duration::zero() && runs(pod->ReadySince(), min_ready)) ||
           SteadyFrom(*pod) > now;
  });
}

}  // namespace rebalancer::planner
