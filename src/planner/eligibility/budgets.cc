#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "eligibility/checks.h"

namespace rebalancer::planner {
namespace {

int64_t Resolve(api::CountOrPercent amount, int64_t total) {
  return amount.unit == api::CountOrPercent::Unit::kCount ? amount.value
                                                          : (amount.value * total + 99) / 100;
}

// The replicas that the owners of the budget's pods ask for, as far as we have read those owners.
std::optional<int64_t> ScaleOf(const cluster::Store& store, const cluster::Budget& budget) {
  std::set<const cluster::DeploymentRecord*> deployments;
  int64_t scale = 0;
  for (const auto& [workload, pods] : budget.pods_by_workload) {
    if (pods == 0 || !workload->HasOwner()) continue;
    if (workload->traits->runs_to_completion || workload->traits->one_on_each_node) return 0;
    if (const cluster::DeploymentRecord* deployment = workload->Deployment(store)) {
      if (deployments.insert(deployment).second) scale += deployment->replicas;
    } else if (workload->controller != nullptr) {
      scale += workload->controller->replicas;
    } else {
      return std::nullopt;
    }
  }
  return scale;
}

struct Need {
  int64_t expected;
  int64_t healthy;
};

bool IsSynced(const api::PodDisruptionBudget& budget) {
  return budget.observed_generation > 0 && budget.observed_generation >= budget.metadata.generation;
}

std::optional<Need> NeedOf(const cluster::Store& store, const cluster::Budget& budget) {
  const api::PodDisruptionBudget& spec = *budget.object;
  if (spec.min_available && spec.min_available->unit == api::CountOrPercent::Unit::kCount) {
    return Need{budget.pods, spec.min_available->value};
  }
  const std::optional<int64_t> scale = ScaleOf(store, budget);
  if (!scale)
    return IsSynced(spec) ? std::optional(Need{spec.expected_pods, spec.desired_healthy})
                          : std::nullopt;
  if (spec.max_unavailable)
    return Need{*scale, std::max<int64_t>(0, *scale - Resolve(*spec.max_unavailable, *scale))};
  if (spec.min_available) return Need{*scale, Resolve(*spec.min_available, *scale)};
  return Need{0, 0};
}

// Whatever the number of replicas, its author wants none to be taken.
bool MeansNever(const api::PodDisruptionBudget& budget) {
  return (budget.max_unavailable && budget.max_unavailable->value == 0) ||
         (budget.min_available &&
          budget.min_available->unit == api::CountOrPercent::Unit::kPercent &&
          budget.min_available->value >= 100);
}

BudgetVerdict CheckBudget(const Facts& facts, const cluster::Pod& pod,
                          const cluster::Budget& budget, Method method) {
  const api::PodDisruptionBudget& spec = *budget.object;
  const std::string name = spec.metadata.ns + "/" + spec.metadata.name;
  const std::optional<Need> need = NeedOf(facts.cluster.store(), budget);
  if (!pod.ready && (spec.unhealthy_pod_eviction == api::UnhealthyPodEviction::kAlwaysAllow ||
                     (need && need->healthy > 0 && budget.healthy >= need->healthy))) {
    return {};
  }
  const Hold not_counted = {HoldReason::kBudgetSpent,
                            fmt::format("budget {} has not been counted yet", name),
                            "wait, or check its status"};
  if (!need) return {not_counted};

  const int32_t extra = StartsReplacementFirst(method) ? 1 : 0;
  if (need->expected == 0 || MeansNever(spec) ||
      std::max<int64_t>(need->expected, budget.healthy) + extra <= need->healthy) {
    return {Hold{HoldReason::kBudgetForbids, fmt::format("budget {} allows 0 disruptions", name),
                 need->expected == 0 ? "give it a whole number as minAvailable"
                                     : "loosen the budget, or add a replica"}};
  }
  const auto allowed = static_cast<int32_t>(budget.healthy + extra - need->healthy);
  if (allowed <= 0) {
    return {Hold{HoldReason::kBudgetSpent,
                 fmt::format("budget {} is spent: it needs {} healthy pods and has {}", name,
                             need->healthy, budget.healthy),
                 "wait for its pods to be Ready"}};
  }
  const bool server_agrees = IsSynced(spec) && spec.disruptions_allowed + extra > 0;
  if (facts.circumstances.budget_source == BudgetSource::kModelAndStatus && !server_agrees)
    return {not_counted};
  return {.allowance = Allowance{name, allowed}};
}

}  // namespace

BudgetVerdict CheckBudgets(const Facts& facts, const cluster::Pod& pod, Method method) {
  // The Eviction API asks no budget about these.
  if (!pod.live() || (pod.record->phase == api::PodPhase::kPending && !pod.ready)) return {};
  if (facts.cluster.store().coverage(api::Kind::kPodDisruptionBudget) ==
      cluster::Coverage::kForbidden) {
    return {MissingPermission(api::Kind::kPodDisruptionBudget, "keeping within budgets")};
  }
  std::vector<const cluster::Budget*> budgets = facts.cluster.BudgetsOf(pod);
  if (budgets.empty()) return {};
  if (budgets.size() == 1) return CheckBudget(facts, pod, *budgets.front(), method);
  std::ranges::sort(budgets, {},
                    [](const cluster::Budget* budget) { return budget->object->metadata.name; });
  return {Hold{HoldReason::kSeveralBudgets,
               fmt::format("budgets {} and {} both select it, so the API server refuses evictions",
                           budgets[0]->object->metadata.name, budgets[1]->object->metadata.name),
               "leave one budget"}};
}

}  // namespace rebalancer::planner
