#include <algorithm>

#include <fmt/format.h>

#include "eligibility/admission.h"

namespace rebalancer::planner {
namespace {

bool HasCrossNamespaceAffinity(const cluster::PeerRules& rules) {
  const auto crosses = [](const api::PodAffinityTerm& term) {
    return !term.namespaces.empty() || term.namespace_selector;
  };
  return std::ranges::any_of(
      std::array{&rules.affinity, &rules.anti_affinity}, [&](const api::PodAffinity* terms) {
        return std::ranges::any_of(terms->required, crosses) ||
               std::ranges::any_of(terms->preferred, crosses, &api::WeightedPodAffinityTerm::term);
      });
}

bool IsInScope(const api::Requirement& scope, const cluster::PodSpec& pod) {
  const bool best_effort = pod.resources.qos == cluster::QosClass::kBestEffort;
  if (scope.key == "Terminating") return pod.needs->has_deadline;
  if (scope.key == "NotTerminating") return !pod.needs->has_deadline;
  if (scope.key == "BestEffort") return best_effort;
  if (scope.key == "NotBestEffort") return !best_effort;
  if (scope.key == "CrossNamespacePodAffinity") return HasCrossNamespaceAffinity(*pod.peer_rules);
  if (scope.key != "PriorityClass") return scope.key != "VolumeAttributesClass";
  const std::string& name = pod.needs->priority_class;
  return api::Matches(scope, name.empty() ? api::StringMap() : api::StringMap{{scope.key, name}});
}

bool Covers(const api::ResourceQuota& quota, const cluster::PodSpec& pod) {
  const auto in_scope = [&](const api::Requirement& scope) { return IsInScope(scope, pod); };
  return std::ranges::all_of(quota.scope_selector, in_scope) &&
         std::ranges::all_of(quota.scopes, [&](const std::string& name) {
           return in_scope({name, api::SelectorOperator::kExists});
         });
}

// What a key of a quota counts: "limits.cpu", or "requests.cpu" and "cpu" alike.
struct Counted {
  explicit Counted(std::string_view key) : limits(key.starts_with("limits.")), resource(key) {
    if (limits || key.starts_with("requests.")) resource.remove_prefix(key.find('.') + 1);
  }

  // In thousandths, as quotas count.
  int64_t In(const cluster::PodResources& pod) const {
    if (resource == "pods" || resource == "count/pods") return 1000;
    return (limits ? pod.limits : pod.demand.requests).Of(resource) *
           (resource == "cpu" ? 1 : 1000);
  }

  // A quota on CPU or memory refuses a pod that leaves the amount open.
  bool IsLeftOpenBy(const cluster::PodSpec& pod) const {
    return (resource == "cpu" || resource == "memory") &&
           pod.needs->pod_level_resources == api::ResourceRequirements() &&
           std::ranges::any_of(pod.containers, [&](const cluster::ContainerRecord& container) {
             return api::Find(limits ? *container.limits : *container.requests, resource) ==
                    nullptr;
           });
  }

  bool limits;
  std::string_view resource;
};

}  // namespace

std::optional<std::string> QuotaRefusal(const cluster::Store& store, const cluster::Pod& victim,
                                        const cluster::PodSpec& replacement, Overlap overlap) {
  for (const auto& [id, quota] : InNamespace(store.tables().quotas, victim.record->ns())) {
    if (!Covers(quota, replacement)) continue;
    const bool hands_on_its_share =
        overlap == Overlap::kVictimHasGone && Covers(quota, victim.spec());
    for (const auto& [key, hard] : quota.hard) {
      const Counted counted(key);
      if (counted.IsLeftOpenBy(replacement))
        return fmt::format("quota {} wants every container to state {}", id.name, key);
      const int64_t charge = counted.In(replacement.resources);
      const int64_t freed = hands_on_its_share ? counted.In(victim.spec().resources) : 0;
      const api::Quantity* used = api::Find(quota.used, key);
      if (charge > 0 && charge - freed > hard.milli - (used != nullptr ? used->milli : 0))
        return fmt::format("quota {} has no room for more {}", id.name, key);
    }
  }
  return std::nullopt;
}

}  // namespace rebalancer::planner
