#include <array>
#include <limits>
#include <set>
#include <span>

#include "readers.h"
#include "rebalancer/strategies/arguments.h"

namespace rebalancer::policy {
namespace {

using planner::Protections;

struct Protection {
  std::string_view name;
  std::string_view deprecated_key;  // `true` there is the same as listing the name.
  bool Protections::*applies;
};

constexpr auto kOnByDefault = std::to_array<Protection>({
    {"PodsWithLocalStorage", "evictLocalStoragePods", &Protections::local_storage},
    {"DaemonSetPods", "evictDaemonSetPods", &Protections::daemon_set_pods},
    {"SystemCriticalPods", "evictSystemCriticalPods", &Protections::system_critical_pods},
    {"FailedBarePods", "evictFailedBarePods", &Protections::failed_bare_pods},
});

constexpr auto kOffByDefault = std::to_array<Protection>({
    {"PodsWithPVC", "ignorePvcPods", &Protections::pods_with_claims},
    {"PodsWithoutPDB", "ignorePodsWithoutPDB", &Protections::pods_without_budget},
    {"PodsWithResourceClaims", "", &Protections::pods_with_resource_claims},
});

void ReadProtections(const Value& args, Protections& protections) {
  const Value disabled = args["podProtections"]["defaultDisabled"];
  const Value enabled = args["podProtections"]["extraEnabled"];
  const bool has_lists = !disabled.Items().empty() || !enabled.Items().empty();

  const auto read = [&](const Value& list, std::span<const Protection> table, bool applies) {
    Names names;
    for (const Protection& protection : table) {
      names.push_back(protection.name);
      if (protection.deprecated_key.empty()) continue;
      const Value flag = args[protection.deprecated_key];
      if (flag.Bool() != true) continue;
      if (has_lists)
        flag.Error("cannot be combined with the lists of podProtections; use only those");
      protections.*protection.applies = applies;
    }
    std::set<size_t> seen;
    for (const Value& item : list.Items()) {
      const std::optional<size_t> index = item.Required().OneOf(names);
      if (!index) continue;
      if (!seen.insert(*index).second) item.Error("is listed twice");
      protections.*table[*index].applies = applies;
    }
  };
  read(disabled, kOnByDefault, false);
  read(enabled, kOffByDefault, true);

  if (protections.pods_without_budget) {
    args.Warn(
        "PodsWithoutPDB protects only pods without a disruption budget; descheduler v0.36 "
        "evicted no pod at all with it, so this policy may now start to evict");
  }
  const Value classes = args["podProtections"]["config"]["PodsWithPVC"]["protectedStorageClasses"];
  for (const Value& item : classes.Items()) {
    protections.protected_storage_classes.push_back(ReadName(item["name"]));
  }
  if (!protections.protected_storage_classes.empty() && !protections.pods_with_claims) {
    classes.Warn("has no effect until PodsWithPVC is listed in podProtections.extraEnabled");
  }
}

void ReadPriorityThreshold(const Value& threshold, Protections& protections) {
  constexpr int64_t kSystemCritical = 2'000'000'000;
  if (const auto value =
          threshold["value"].Int(std::numeric_limits<int32_t>::min(), kSystemCritical)) {
    protections.priority_threshold = static_cast<int32_t>(*value);
  }
  const std::string name = threshold["name"].String().value_or("");
  if (name.empty()) return;
  if (protections.priority_threshold) threshold.Error("give value or name, not both");
  protections.priority_threshold_class = name;
}

}  // namespace

Protections ReadDefaultEvictor(const Value& args) {
  Protections protections;
  ReadProtections(args, protections);
  ReadPriorityThreshold(args["priorityThreshold"], protections);
  protections.selector = strategies::ReadLabelSelector(args["labelSelector"]);
  protections.namespace_selector = strategies::ReadLabelSelector(args["namespaceLabelSelector"]);
  protections.min_replicas = ReadCount(args["minReplicas"]).value_or(0);
  protections.min_pod_age = args["minPodAge"].Duration().value_or(Duration::zero());
  if (const Value policy = args["noEvictionPolicy"]; policy.String() != "") {
    protections.no_eviction_is_mandatory = policy.OneOf({"Preferred", "Mandatory"}) == size_t{1};
  }

  // The fit itself is always checked, so nodeFit only switches the selector on.
  api::LabelSelector destinations = strategies::ReadSelectorText(args["nodeSelector"]);
  if (args["nodeFit"].Bool() == true) {
    protections.destination_selector = std::move(destinations);
  } else if (destinations != api::LabelSelector{}) {
    args["nodeSelector"].Warn(
        "has no effect without `nodeFit: true`; the top-level nodeSelector chooses the nodes to "
        "evict from");
  }
  args.CheckKeys(UnknownKeys::kRefuse);
  return protections;
}

}  // namespace rebalancer::policy
