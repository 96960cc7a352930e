#include <algorithm>
#include <array>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "eligibility/checks.h"
#include "rebalancer/api/annotations.h"
#include "rebalancer/planner/planner.h"

namespace rebalancer::planner {
namespace {

namespace annotation = api::annotation;

constexpr int32_t kSystemCriticalPriority = 2'000'000'000;

Hold Protected(std::string detail, std::string remedy) {
  return {HoldReason::kProtected, std::move(detail), std::move(remedy)};
}

Hold ByDefault(std::string detail, std::string_view protection) {
  return Protected(std::move(detail),
                   fmt::format("list {} in podProtections.defaultDisabled", protection));
}

Hold ByChoice(std::string detail, std::string_view protection) {
  return Protected(std::move(detail),
                   fmt::format("take {} out of podProtections.extraEnabled", protection));
}

Hold ByAnnotation(std::string_view key) {
  return Protected(fmt::format("annotated {}", key), "remove the annotation");
}

// In lower case, without quotes or spaces: "No, thanks" gives "no", and "do-not-evict" "do".
std::string FirstWordOf(const std::string* value) {
  if (value == nullptr) return "";
  const auto first = std::ranges::find_if(*value, absl::ascii_isalnum);
  return absl::AsciiStrToLower(
      std::string(first, std::find_if_not(first, value->end(), absl::ascii_isalnum)));
}

bool SaysNo(const std::string* value) {
  static constexpr auto kRefusals = std::to_array<std::string_view>(
      {"false", "f", "0", "no", "n", "off", "not", "none", "never", "dont", "don", "deny", "denied",
       "disable", "disabled", "disallow", "forbid", "forbidden", "skip"});
  if (value == nullptr) return false;
  const std::string word = FirstWordOf(value);
  return std::ranges::count(kRefusals, word) > 0 ||
         (word == "do" && absl::StrContains(absl::AsciiStrToLower(*value), "not"));
}

// Karpenter takes "true", or how long after its start the pod is to be left alone.
bool ForbidsDisruption(const cluster::PodRecord& pod, Time now) {
  const std::string* value = pod.Annotation(annotation::kDoNotDisrupt);
  if (value == nullptr || FirstWordOf(value) == "false") return false;
  const std::optional<Duration> duration = ParseDuration(*value);
  return !duration || !pod.started || now - *pod.started < *duration;
}

bool IsDisposable(const api::Volume& volume, const cluster::Pod& pod) {
  if (!volume.empty_dir) return false;
  if (volume.empty_dir->medium == "Memory") return true;
  const cluster::ControllerRecord* owner = pod.workload->controller;
  if (owner != nullptr && std::ranges::count(owner->pod_template->empty_dirs, volume.name) == 0)
    return true;
  const std::string* listed = pod.record->Annotation(annotation::kSafeLocalVolumes);
  if (listed == nullptr) return false;
  const std::vector<std::string> names = absl::StrSplit(*listed, absl::ByAnyChar(", "));
  return std::ranges::count(names, volume.name) > 0;
}

bool IsOfProtectedClass(const Facts& facts, const Protections& protections,
                        const cluster::ObjectKey& key) {
  const auto* claim = cluster::Lookup(facts.cluster.store().tables().claims, key.ns, key.name);
  const auto& classes = protections.protected_storage_classes;
  return classes.empty() || claim == nullptr || claim->storage_class_name.empty() ||
         std::ranges::count(classes, claim->storage_class_name) > 0;
}

std::optional<Hold> CheckStorage(const Facts& facts, const Protections& protections,
                                 const cluster::Pod& pod) {
  for (const api::Volume& volume : *pod.record->volumes) {
    if (protections.local_storage && (volume.empty_dir || volume.host_path) &&
        !(facts.settings.ignore_disposable_empty_dirs && IsDisposable(volume, pod))) {
      return ByDefault(fmt::format("keeps data on its node (volume {})", volume.name),
                       "PodsWithLocalStorage");
    }
    const auto& claim = volume.persistent_volume_claim;
    if (protections.pods_with_claims && claim &&
        IsOfProtectedClass(facts, protections, {pod.record->ns(), claim->claim_name})) {
      return ByChoice("uses a persistent volume claim", "PodsWithPVC");
    }
  }
  return std::nullopt;
}

std::optional<Hold> CheckPriority(const Facts& facts, const Protections& protections,
                                  int32_t priority) {
  if (protections.system_critical_pods && priority >= kSystemCriticalPriority) {
    return ByDefault("has a system-critical priority", "SystemCriticalPods");
  }
  std::optional<int32_t> threshold = protections.priority_threshold;
  if (const auto& name = protections.priority_threshold_class) {
    const auto* found = cluster::Lookup(facts.cluster.store().tables().priority_classes, "", *name);
    if (found == nullptr) {
      return Hold{HoldReason::kCannotTell,
                  fmt::format("the PriorityClass {} of priorityThreshold was not found", *name),
                  "create it, or give the threshold as a value"};
    }
    threshold = found->value;
  }
  if (!threshold || priority < *threshold) return std::nullopt;
  return Protected(fmt::format("priority {} is not below the threshold {}", priority, *threshold),
                   "raise priorityThreshold");
}

std::optional<Hold> CheckKind(const Facts& facts, const Protections& protections,
                              const cluster::Pod& pod) {
  const bool is_bare = !pod.workload->HasOwner();
  if (is_bare && pod.record->phase != api::PodPhase::kFailed) {
    return Protected("has no owner, so nothing would replace it", "run it from a Deployment");
  }
  if (is_bare && protections.failed_bare_pods)
    return ByDefault("has failed and has no owner", "FailedBarePods");
  if (pod.workload->traits->one_on_each_node && protections.daemon_set_pods)
    return ByDefault("belongs to a DaemonSet", "DaemonSetPods");
  if (protections.pods_with_resource_claims && pod.spec().has_resource_claims)
    return ByChoice("has resource claims", "PodsWithResourceClaims");
  if (protections.pods_without_budget && facts.cluster.BudgetsOf(pod).empty())
    return ByChoice("has no disruption budget", "PodsWithoutPDB");
  return std::nullopt;
}

std::optional<Hold> CheckFilters(const Facts& facts, const Protections& protections,
                                 const cluster::Pod& pod, const ReplicaCounts& counts) {
  const cluster::PodRecord& record = *pod.record;
  if (protections.no_eviction_is_mandatory &&
      record.Annotation(annotation::kPreferNoEviction) != nullptr) {
    return ByAnnotation(annotation::kPreferNoEviction);
  }
  if (!api::Matches(protections.selector, record.identity->labels)) {
    return Protected("outside DefaultEvictor's labelSelector",
                     "label the pod, or widen the selector");
  }
  // A pod that is not Ready takes no Ready replica with it.
  const int32_t replicas = pod.ready ? counts.ready : counts.all;
  if (protections.min_replicas >= 2 && record.owners->size() == 1 &&
      std::cmp_less(replicas, protections.min_replicas)) {
    return Protected(fmt::format("{} {}replicas, and minReplicas is {}", replicas,
                                 pod.ready ? "Ready " : "", protections.min_replicas),
                     "lower minReplicas");
  }
  if (protections.min_pod_age > Duration::zero() &&
      (pod.replacement || !record.started ||
       facts.circumstances.now - *record.started < protections.min_pod_age)) {
    return Protected(
        fmt::format("younger than minPodAge ({})", FormatDuration(protections.min_pod_age)),
        "wait");
  }
  return std::nullopt;
}

std::optional<Hold> CheckNamespace(const Facts& facts, const api::LabelSelector& selector,
                                   const std::string& name) {
  if (selector == api::LabelSelector{}) return std::nullopt;
  const auto* ns = cluster::Lookup(facts.cluster.store().tables().namespaces, "", name);
  if (ns == nullptr) return MissingPermission(api::Kind::kNamespace, "namespaceLabelSelector");
  if (api::Matches(selector, ns->metadata.labels)) return std::nullopt;
  return Protected("its namespace is outside namespaceLabelSelector",
                   "label the namespace, or widen the selector");
}

}  // namespace

std::optional<Hold> CheckOwnWishes(const cluster::PodRecord& pod, const Settings& settings,
                                   Time now) {
  const std::string* source = pod.Annotation(annotation::kConfigSource);
  if (pod.Annotation(annotation::kMirror) != nullptr || (source != nullptr && *source != "api")) {
    return Protected("a static pod, which only its kubelet can move", "move its manifest");
  }
  if (const std::string* value = pod.Annotation(annotation::kEvict); SaysNo(value))
    return ByAnnotation(fmt::format("{}: {}", annotation::kEvict, *value));
  if (!settings.honor_autoscaler_annotations || pod.finished()) return std::nullopt;
  if (ForbidsDisruption(pod, now)) return ByAnnotation(annotation::kDoNotDisrupt);
  const std::string* safe = pod.Annotation(annotation::kSafeToEvict);
  if (SaysNo(safe) ||
      (safe != nullptr && absl::StrContains(absl::AsciiStrToLower(*safe), "completion")))
    return ByAnnotation(fmt::format("{}: {}", annotation::kSafeToEvict, *safe));
  return std::nullopt;
}

Hold MissingPermission(api::Kind kind, std::string_view needed_for) {
  const std::string_view resource = api::InfoOf(kind).resource;
  return {HoldReason::kCannotTell,
          fmt::format("we could not read {}, needed for {}", resource, needed_for),
          fmt::format("grant list and watch on {}, or add them to the snapshot", resource)};
}

bool ConsentsToEviction(const cluster::PodRecord& pod) {
  const std::string* value = pod.Annotation(annotation::kEvict);
  return value != nullptr && !SaysNo(value);
}

std::optional<Hold> CheckProtections(const Facts& facts, const Protections& protections,
                                     const cluster::Pod& pod, const ReplicaCounts& counts) {
  if (auto hold = CheckOwnWishes(*pod.record, facts.settings, facts.circumstances.now)) return hold;
  if (pod.record->Annotation(annotation::kReleased) != nullptr)
    return Protected("it is being replaced by a start-first move", "let a run finish that move");
  if (auto hold = CheckNamespace(facts, protections.namespace_selector, pod.record->ns()))
    return hold;
  if (ConsentsToEviction(*pod.record)) return std::nullopt;
  if (auto hold = CheckKind(facts, protections, pod)) return hold;
  if (auto hold = CheckPriority(facts, protections, pod.spec().priority)) return hold;
  if (auto hold = CheckStorage(facts, protections, pod)) return hold;
  return CheckFilters(facts, protections, pod, counts);
}

}  // namespace rebalancer::planner
