#include <array>
#include <set>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include "readers.h"
#include "rebalancer/document/nearest_name.h"
#include "rebalancer/strategies/arguments.h"

namespace rebalancer::policy {
namespace {

enum class MetricsSource : uint8_t { kKubernetes, kPrometheus };

PrometheusProvider ReadPrometheus(const Value& value) {
  PrometheusProvider provider = {.url = ReadName(value["url"])};
  if (!provider.url.empty() && !provider.url.starts_with("https://") &&
      !provider.url.starts_with("http://")) {
    value["url"].Error("must start with https:// or http://");
  }
  if (const Value token = value["authToken"]; token.IsPresent()) {
    const Value secret = token["secretReference"];
    provider.token_secret = {ReadName(secret["namespace"]), ReadName(secret["name"])};
  }
  return provider;
}

MetricsProviders ReadMetricsProviders(const Value& body) {
  static constexpr auto kSources = std::to_array<document::Choice<MetricsSource>>(
      {{"KubernetesMetrics", MetricsSource::kKubernetes},
       {"Prometheus", MetricsSource::kPrometheus}});
  MetricsProviders providers;
  std::set<MetricsSource> seen;
  for (const Value& item : body["metricsProviders"].Items()) {
    const auto source = item["source"].Required().Enum(kSources);
    if (source && !seen.insert(*source).second) item["source"].Error("is listed twice");
    const Value prometheus = item["prometheus"];
    if (source == MetricsSource::kKubernetes) {
      providers.kubernetes_metrics = true;
      if (prometheus.IsPresent()) prometheus.Warn("has no effect with this source");
    } else if (prometheus.IsPresent()) {
      providers.prometheus = ReadPrometheus(prometheus);
    } else if (source) {
      prometheus.Required();
    }
    // Without these the service account's token would go out in place of the one meant.
    item.CheckKeys(UnknownKeys::kWarn, {"authToken", "secretReference"});
  }
  if (const Value enabled = body["metricsCollector"]["enabled"]; enabled.Bool() == true) {
    if (providers.kubernetes_metrics) {
      enabled.Error("is the old form of the KubernetesMetrics provider; give only one of them");
    }
    providers.kubernetes_metrics = true;
  }
  return providers;
}

// Keys that v1alpha1 had at the top level, and that upgraded policies often keep.
void CheckLeftovers(const Value& body) {
  if (body.type() != Type::kMap) return;
  if (const Value strategies = body["strategies"]; strategies.IsPresent()) {
    strategies.Warn("has no effect: it is from v1alpha1, and only `profiles` count");
  }
  const Value ignore_claims = body["ignorePvcPods"];
  if (ignore_claims.Bool() == true) {
    ignore_claims.Error("protects nothing here; move it to DefaultEvictor's args");
  }
}

// Names that people guess, such as maxEvictionsPerRun, are too far from ours to count as slips.
void RefuseGuessedLimits(const Value& mapping) {
  if (mapping.type() != Type::kMap) return;
  for (const auto& [key, value] : mapping.Entries()) {
    const std::string name = absl::AsciiStrToLower(key);
    const bool bounds = name.starts_with("max") || absl::StrContains(name, "limit");
    const bool counts = absl::StrContains(name, "evict") || absl::StrContains(name, "pod");
    if (bounds && counts && !document::NearestName(key, RestrainingKeys())) {
      value.Error(
          "unknown key; the limits are maxNoOfPodsToEvictTotal, maxNoOfPodsToEvictPerNode and "
          "maxNoOfPodsToEvictPerNamespace, at the top level");
    }
  }
}

}  // namespace

const Names& RestrainingKeys() {
  static const Names kKeys = {
      // The top level's, and what holds protections.
      "maxNoOfPodsToEvictPerNode", "maxNoOfPodsToEvictPerNamespace", "maxNoOfPodsToEvictTotal",
      "nodeSelector", "rebalancer", "pluginConfig", "args", kDefaultEvictor,
      // A flag that people take for a key.
      "dryRun",
      // DefaultEvictor's. Its evict... arguments only lift protections.
      "podProtections", "extraEnabled", "ignorePvcPods", "ignorePodsWithoutPDB",
      "priorityThreshold", "labelSelector", "namespaceLabelSelector", "minReplicas", "minPodAge",
      "noEvictionPolicy",
      // The strategies'.
      "namespaces", "evictableNamespaces", "excludeOwnerKinds", "evictionLimits",
      // Ours.
      "paused", "timeWindows", "minConfidence", "maxUnreadyNodeShare", "maxUnreadyReplacements",
      "nodeWarmUp", "startFirst", "schedulerConfig", "backOff", "maxBackOff", "usageCoolDown"};
  return kKeys;
}

Policy ReadTopLevel(const Value& body) {
  Policy policy = {.metrics = ReadMetricsProviders(body)};
  planner::Settings& settings = policy.settings;
  settings.node_selector = strategies::ReadSelectorText(body["nodeSelector"]);
  settings.limits = {.per_node = ReadCount(body["maxNoOfPodsToEvictPerNode"]),
                     .per_namespace = ReadCount(body["maxNoOfPodsToEvictPerNamespace"]),
                     .total = ReadCount(body["maxNoOfPodsToEvictTotal"])};
  settings.grace_period_seconds = body["gracePeriodSeconds"].Int(0);
  policy.pacing.eviction_failure_events =
      body["evictionFailureEventNotification"].Bool().value_or(false);
  ReadOwnSettings(body["rebalancer"], policy);

  bool has_strategies = false;
  for (const Value& item : body["profiles"].Items()) {
    settings.profiles.push_back(ReadProfile(item, policy.metrics));
    has_strategies |= !settings.profiles.back().strategies.empty();
  }
  if (!has_strategies) body["profiles"].Warn("no strategy is enabled, so nothing will be moved");

  CheckLeftovers(body);
  body.CheckKeys(UnknownKeys::kWarn, RestrainingKeys());
  RefuseGuessedLimits(body);
  for (const Value& item : body["profiles"].Items()) RefuseGuessedLimits(item);
  return policy;
}

}  // namespace rebalancer::policy
