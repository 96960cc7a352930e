#include "eligibility/admission.h"

#include <algorithm>

#include <fmt/format.h>

#include "rebalancer/planner/planner.h"

namespace rebalancer::planner {
namespace {

using cluster::Lookup;
using cluster::PodSpec;
using cluster::Store;

Hold WouldBeRefused(std::string_view why, std::string remedy) {
  return {HoldReason::kWouldBeRefused, fmt::format("its replacement would be refused: {}", why),
          std::move(remedy)};
}

// An object of a kind that we could not read is taken to be there, as it was when the pod was made.
std::optional<Hold> HoldIfDeleted(const Store& store, api::Kind kind, const std::string& name) {
  if (store.coverage(kind) != cluster::Coverage::kComplete) return std::nullopt;
  return WouldBeRefused(fmt::format("the {} {} has gone", api::InfoOf(kind).name, name),
                        "create it again, or take it out of the template");
}

std::optional<Hold> CheckPodSecurity(const api::Namespace& ns, const cluster::PodNeeds& needs) {
  constexpr std::string_view kLabel = "pod-security.kubernetes.io/enforce";
  const std::string* level = api::Find(ns.metadata.labels, kLabel);
  if (level == nullptr || *level == "privileged") return std::nullopt;
  const std::string_view forbidden = needs.against_baseline.empty() && *level != "baseline"
                                         ? needs.against_restricted
                                         : needs.against_baseline;
  if (forbidden.empty()) return std::nullopt;
  return WouldBeRefused(
      fmt::format("its namespace enforces the Pod Security Standard {}, which forbids {}", *level,
                  forbidden),
      fmt::format("make the template comply, or relax the label {}", kLabel));
}

std::optional<Hold> CheckNamespaceAdmits(const Store& store, const std::string& name,
                                         const cluster::PodNeeds& needs) {
  // Kubernetes makes the account `default` again by itself.
  const std::string& account = needs.service_account;
  if (!account.empty() && account != "default" &&
      Lookup(store.tables().service_accounts, name, account) == nullptr) {
    if (auto hold = HoldIfDeleted(store, api::Kind::kServiceAccount, account)) return hold;
  }
  const api::Namespace* ns = Lookup(store.tables().namespaces, "", name);
  if (ns == nullptr) return std::nullopt;
  if (ns->metadata.deletion_timestamp)
    return WouldBeRefused("its namespace is being deleted", "none needed");
  return CheckPodSecurity(*ns, needs);
}

const api::PriorityClass* DefaultPriorityClass(const Store& store) {
  const api::PriorityClass* lowest = nullptr;
  for (const auto& [key, one] : store.tables().priority_classes) {
    if (one.global_default && (lowest == nullptr || one.value < lowest->value)) lowest = &one;
  }
  return lowest;
}

// A class that was deleted and made again may have another value.
std::optional<Hold> ApplyPriorityClass(const Store& store, const PodSpec* from, PodSpec& spec) {
  const std::string& asked = (from != nullptr ? *from : spec).needs->priority_class;
  // A name that the template lacks came from a webhook, or from the default class of that time.
  const std::string& name = asked.empty() ? spec.needs->priority_class : asked;
  const api::PriorityClass* found = Lookup(store.tables().priority_classes, "", name);
  if (found == nullptr && asked.empty()) found = DefaultPriorityClass(store);
  if (found == nullptr) {
    const bool built_in = name == "system-cluster-critical" || name == "system-node-critical";
    return asked.empty() || built_in ? std::nullopt
                                     : HoldIfDeleted(store, api::Kind::kPriorityClass, name);
  }
  spec.priority = found->value;
  spec.preemption = found->preemption_policy.value_or(spec.preemption);
  if (spec.needs->priority_class != found->metadata.name) {
    cluster::PodNeeds needs = *spec.needs;
    needs.priority_class = found->metadata.name;
    spec.needs = cluster::Shared(std::move(needs));
  }
  return std::nullopt;
}

// The class's overhead and node selector may have been edited since the pod was made.
std::optional<Hold> ApplyRuntimeClass(const Store& store, const PodSpec* from, PodSpec& spec) {
  const std::string name = spec.needs->runtime_class;
  if (name.empty()) return std::nullopt;
  const api::RuntimeClass* found = Lookup(store.tables().runtime_classes, "", name);
  if (found == nullptr) return HoldIfDeleted(store, api::Kind::kRuntimeClass, name);
  if (found->overhead != spec.needs->overhead) {
    cluster::PodNeeds needs = *spec.needs;
    needs.overhead = found->overhead;
    spec.needs = cluster::Shared(std::move(needs));
    spec.resources = cluster::ResourcesOf(spec);
  }
  if (api::ContainsAll(spec.node_rules->node_selector, found->node_selector)) return std::nullopt;

  cluster::NodeRules rules = *spec.node_rules;
  for (const auto& [key, value] : found->node_selector) {
    const std::string* own =
        api::Find((from != nullptr ? *from : spec).node_rules->node_selector, key);
    if (own != nullptr && *own != value) {
      return WouldBeRefused(
          fmt::format("its nodeSelector contradicts the RuntimeClass {} on {}", name, key),
          "make the two agree");
    }
    std::erase_if(rules.node_selector,
                  [&key = key](const auto& entry) { return entry.first == key; });
    rules.node_selector.emplace_back(key, value);
  }
  std::ranges::sort(rules.node_selector);
  std::ranges::copy(found->tolerations, std::back_inserter(rules.tolerations));
  spec.node_rules = cluster::Shared(std::move(rules));
  return std::nullopt;
}

const std::string* FirstLabelAmong(const cluster::Pod& pod,
                                   std::initializer_list<std::string_view> keys) {
  for (const auto& [key, value] : pod.record->identity->labels) {
    if (std::ranges::find(keys, key) != keys.end()) return &key;
  }
  return nullptr;
}

}  // namespace

std::variant<const PodSpec*, Hold> Admit(const cluster::Cluster& cluster, const cluster::Pod& pod,
                                         const PodSpec& recent) {
  const Store& store = cluster.store();
  const PodSpec* from = pod.workload->TemplateOf(pod);
  if (auto hold = CheckNamespaceAdmits(store, pod.record->ns(), *recent.needs))
    return *std::move(hold);
  PodSpec spec = recent;
  if (auto hold = ApplyPriorityClass(store, from, spec)) return *std::move(hold);
  if (auto hold = ApplyRuntimeClass(store, from, spec)) return *std::move(hold);
  if (const auto why = ApplySizes(store, pod.record->ns(), from, spec))
    return WouldBeRefused(*why, "change the template's resources, or the LimitRange");
  return spec == recent ? &recent : &cluster.Intern(std::move(spec));
}

const PodSpec& SpecOfReplacement(const cluster::Cluster& cluster, const cluster::Pod& pod) {
  const auto admitted = Admit(cluster, pod, pod.spec());
  const auto* spec = std::get_if<const PodSpec*>(&admitted);
  return spec != nullptr ? **spec : pod.spec();
}

std::optional<Hold> CheckGates(const cluster::Pod& pod) {
  constexpr const char* kByHand = "none; move it by hand";
  const PodSpec* from = pod.workload->TemplateOf(pod);
  if (from != nullptr && from->gated) {
    return Hold{HoldReason::kWouldStayPending,
                "its replacement would wait behind its template's scheduling gate",
                "take the gate out of the template, or move it by hand"};
  }
  if (const std::string* label =
          FirstLabelAmong(pod, {"kueue.x-k8s.io/managed", "kueue.x-k8s.io/queue-name",
                                "kueue.x-k8s.io/pod-group-name"})) {
    return Hold{HoldReason::kWouldStayPending,
                fmt::format("its replacement would wait in a Kueue queue (label {})", *label),
                kByHand};
  }
  if (pod.spec().needs->in_scheduling_group ||
      (from != nullptr && from->needs->in_scheduling_group) ||
      FirstLabelAmong(pod, {"scheduling.x-k8s.io/pod-group", "pod-group.scheduling.sigs.k8s.io",
                            "pod-group.scheduling.sigs.k8s.io/name"}) != nullptr) {
    return Hold{HoldReason::kCannotTell, "it belongs to a gang, which is placed as a whole",
                kByHand};
  }
  return std::nullopt;
}

}  // namespace rebalancer::planner
