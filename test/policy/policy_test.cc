#include <utility>

#include "policy/helpers.h"
#include "rebalancer/api/selector_parser.h"

namespace rebalancer::policy {
namespace {

using namespace std::chrono_literals;
using Cases = std::vector<std::pair<std::string, std::string>>;

std::string ProfileOf(const std::string& fields) {
  return kHeader + "profiles: [{" + fields + "}]\n";
}

planner::Protections ProtectionsOf(const std::string& args) {
  return Loaded(PolicyWith("", args)).settings.profiles.at(0).protections;
}

TEST(TopLevel, ReadsEveryField) {
  const Policy policy = Loaded(PolicyWith(R"(
nodeSelector: '! spot, pool in (a, b)'
maxNoOfPodsToEvictPerNode: 0
maxNoOfPodsToEvictPerNamespace: 2
maxNoOfPodsToEvictTotal: 4294967296
gracePeriodSeconds: 30
evictionFailureEventNotification: true
metricsProviders:
- source: KubernetesMetrics
- source: Prometheus
  prometheus: {url: 'https://p.invalid', authToken: {secretReference: {namespace: m, name: t}}})"));
  EXPECT_THAT(policy.warnings, IsEmpty());
  EXPECT_EQ(policy.settings.node_selector, *api::ParseSelector("!spot,pool in (a,b)"));
  EXPECT_EQ(policy.settings.limits.per_node, 0U);
  EXPECT_EQ(policy.settings.limits.per_namespace, 2U);
  EXPECT_GT(policy.settings.limits.total, 1'000'000U);
  EXPECT_EQ(policy.settings.grace_period_seconds, 30);
  EXPECT_TRUE(policy.pacing.eviction_failure_events);
  EXPECT_TRUE(policy.metrics.kubernetes_metrics);
  EXPECT_EQ(policy.metrics.prometheus.value().url, "https://p.invalid");
  EXPECT_EQ(policy.metrics.prometheus->token_secret.value().ns, "m");
  EXPECT_EQ(policy.metrics.prometheus->token_secret->name, "t");
}

TEST(TopLevel, RefusesBadValues) {
  for (const auto& [text, error] :
       Cases{{"maxNoOfPodsToEvictTotal: -1", "at least 0"},
             {"maxNoOfPodsToEvictTotal: '5'", "remove the quotes"},
             {"nodeSelector: {pool: a}", "expected a string"},
             {"nodeSelector: 'pool in a'", "p.yaml:3: nodeSelector:"},
             {"metricsProviders: [{source: Prometheus}]", "prometheus: a value is required"},
             {"metricsProviders: [{source: Prometheus, prometheus: {url: host}}]", "https://"},
             {"metricsProviders: [{source: KubernetesMetrics}, {source: KubernetesMetrics}]",
              "twice"},
             {"metricsProviders: [{source: KubernetesMetrics}]\nmetricsCollector: {enabled: true}",
              "only one"}}) {
    EXPECT_THAT(Refusal(PolicyWith(text)), HasSubstr(error));
  }
}

TEST(TopLevel, ListsEveryMistakeInOrder) {
  EXPECT_EQ(
      Refusal(PolicyWith("maxNoOfPodToEvictTotal: 5\ngracePeriodSeconds: soon", "{minReplica: 2}")),
      "p.yaml:3: maxNoOfPodToEvictTotal: unknown key; did you mean \"maxNoOfPodsToEvictTotal\"?\n"
      "p.yaml:4: gracePeriodSeconds: expected a whole number, found the string \"soon\"\n"
      "p.yaml:10: profiles[0].pluginConfig[1].args.minReplica: unknown key; did you mean "
      "\"minReplicas\"?");
}

TEST(UnknownKeys, AreRefusedWhereIgnoringThemWouldEvictMore) {
  for (const std::string key :
       {"maxNoOfPodsToEvictPerNodes", "max_no_of_pods_to_evict_total", "maxEvictionsPerRun",
        "maxNumberOfPodsToEvictPerNode", "nodeSelecter", "rebalance", "paused", "dryRun",
        "ignorePvcPods", "minReplicas", "podProtections", "namespaces", "priorityThreshold"}) {
    EXPECT_THAT(Refusal(PolicyWith(key + ": true")), HasSubstr("p.yaml:3: " + key + ": "));
  }
  for (const auto& [fields, path] :
       Cases{{"maxNoOfPodsToEvictTotal: 1", "profiles[0].maxNoOfPodsToEvictTotal"},
             {"maxEvictions: 1", "profiles[0].maxEvictions"},
             {"nodeSelector: a=b", "profiles[0].nodeSelector"},
             {"pluginConfigs: []", "profiles[0].pluginConfigs"},
             {"plugins: {balance: {enabled: [{name: RemoveDuplicates, args: {}}]}}",
              "enabled[0].args"},
             {"plugins: {pluginConfig: []}", "plugins.pluginConfig"},
             {"pluginConfig: [{name: DefaultEvictor, arg: {minReplicas: 2}}]", "[0].arg"},
             {"pluginConfig: [{name: DefaultEvictor, minPodAge: 1h}]", "[0].minPodAge"},
             {"pluginConfig: [{name: RemoveDuplicates, params: {}}]", "[0].params"},
             {"pluginConfig: [{name: RemoveFailedPods, reasons: [Evicted]}]", "[0].reasons"},
             {"pluginConfig: [{name: RemoveDuplicates, args: {colour: red}}]", "args.colour"},
             {"pluginConfig: [{name: RemoveDuplicates, args: {namespaces: {namespaces: {}}}}]",
              "args.namespaces.namespaces"}}) {
    EXPECT_THAT(Refusal(ProfileOf(fields)), HasSubstr(path + ": unknown key"));
  }
  EXPECT_THAT(Refusal(PolicyWith("rebalancer: {colour: red}")), HasSubstr("rebalancer.colour"));
}

TEST(UnknownKeys, OtherwiseWarn) {
  for (const std::string key : {"colour", "evictLocalStoragePods", "strategies"}) {
    EXPECT_THAT(Loaded(PolicyWith(key + ": true")).warnings,
                ElementsAre(HasSubstr("p.yaml:3: " + key)));
  }
  EXPECT_THAT(Loaded(PolicyWith("ignorePvcPods: false")).warnings, IsEmpty());
}

TEST(Profiles, RunWhatIsEnabledInListedOrder) {
  const Policy policy = Loaded(ProfileOf(R"(
  pluginConfig: [{name: RemoveDuplicates}, {name: RemoveZoneImbalance, args: null},
                 {name: RemoveFailedPods}, {name: RemovePodsViolatingNodeTaints}],
  plugins: {balance: {enabled: [RemoveZoneImbalance, RemoveDuplicates], disabled: null},
            deschedule: {enabled: [{name: RemoveFailedPods}]}, filter: {enabled: null},
            preEvictionFilter: {enabled: [DefaultEvictor]}, sort: {enabled: [DefaultEvictor]}})"));
  EXPECT_THAT(StrategyNames(policy),
              ElementsAre("RemoveFailedPods", "RemoveZoneImbalance", "RemoveDuplicates"));
  EXPECT_THAT(policy.warnings, IsEmpty());
}

TEST(Profiles, DoNotRunWhatIsAlsoDisabled) {
  const Policy policy =
      Loaded(ProfileOf("pluginConfig: [{name: RemoveDuplicates}], plugins: {balance: {enabled: "
                       "[RemoveDuplicates], disabled: [RemoveDuplicates]}}"));
  EXPECT_THAT(StrategyNames(policy), IsEmpty());
  EXPECT_THAT(policy.warnings, testing::Contains(HasSubstr("also listed as disabled")));
}

TEST(Profiles, TakeTheFirstOfTwoEntries) {
  const Policy policy = Loaded(ProfileOf(
      "pluginConfig: [{name: DefaultEvictor, args: {minReplicas: 3}}, {name: DefaultEvictor}]"));
  EXPECT_EQ(policy.settings.profiles.at(0).protections.min_replicas, 3U);
  EXPECT_THAT(policy.warnings, testing::Contains(HasSubstr("the first entry")));
}

TEST(Profiles, RefusePluginsThatCannotRun) {
  for (const auto& [fields, error] :
       Cases{{"pluginConfig: [{name: RemoveDuplicate}]", "did you mean \"RemoveDuplicates\""},
             {"plugins: {filter: {enabled: [VendorGuard]}}", "unknown plugin \"VendorGuard\""},
             {"plugins: {balance: {enabled: [RemoveDuplicates]}}", "not configured"},
             {"plugins: {deschedule: {enabled: [RemoveDuplicates]}}", "under plugins.balance"},
             {"plugins: {balance: {enabled: [DefaultEvictor]}}", "under plugins.filter"},
             {"pluginConfig: [{name: PodLifeTime}]", "maxPodLifeTimeSeconds"}}) {
    EXPECT_THAT(Refusal(ProfileOf(fields)), HasSubstr(error));
  }
}

TEST(Profiles, NeedAProviderForMeasuredUsage) {
  const auto policy = [](const std::string& resource, const std::string& metrics) {
    return ProfileOf(
        "plugins: {balance: {enabled: [LowNodeUtilization]}}, pluginConfig: [{name: "
        "LowNodeUtilization, args: {thresholds: {" +
        resource + ": 20}, targetThresholds: {" + resource +
        ": 50}, metricsUtilization: " + metrics + "}}]");
  };
  const std::string server = policy("cpu", "{source: KubernetesMetrics}");
  EXPECT_THAT(Refusal(server), HasSubstr("source: KubernetesMetrics` to metricsProviders"));
  EXPECT_TRUE(Loaded(server + "metricsCollector: {enabled: true}").metrics.kubernetes_metrics);
  EXPECT_THAT(Refusal(policy("MetricResource", "{source: Prometheus, prometheus: {query: up}}")),
              HasSubstr("source: Prometheus` to metricsProviders"));
}

TEST(DefaultEvictor, ReadsEveryArgument) {
  const planner::Protections read = ProtectionsOf(R"({
      podProtections: {defaultDisabled: [DaemonSetPods, SystemCriticalPods],
                       extraEnabled: [PodsWithPVC, PodsWithResourceClaims],
                       config: {PodsWithPVC: {protectedStorageClasses: [{name: fast}]}}},
      evictLocalStoragePods: false, priorityThreshold: {name: '', value: 100}, minReplicas: 2,
      minPodAge: 1h, noEvictionPolicy: Mandatory, labelSelector: {matchLabels: {a: b}},
      namespaceLabelSelector: {matchLabels: {c: d}}, nodeFit: true, nodeSelector: e=f})");
  EXPECT_TRUE(read.local_storage && read.failed_bare_pods);
  EXPECT_FALSE(read.daemon_set_pods || read.system_critical_pods || read.pods_without_budget);
  EXPECT_TRUE(read.pods_with_claims && read.pods_with_resource_claims);
  EXPECT_THAT(read.protected_storage_classes, ElementsAre("fast"));
  EXPECT_EQ(read.priority_threshold, 100);
  EXPECT_EQ(read.priority_threshold_class, std::nullopt);
  EXPECT_EQ(read.min_replicas, 2U);
  EXPECT_EQ(read.min_pod_age, 1h);
  EXPECT_TRUE(read.no_eviction_is_mandatory);
  EXPECT_EQ(api::FormatSelector(read.selector), "a=b");
  EXPECT_EQ(api::FormatSelector(read.namespace_selector), "c=d");
  EXPECT_EQ(read.destination_selector, *api::ParseSelector("e=f"));
}

TEST(DefaultEvictor, ReadsTheDeprecatedSwitches) {
  const planner::Protections read = ProtectionsOf(
      "{evictLocalStoragePods: true, evictFailedBarePods: yes, ignorePvcPods: true, "
      "podProtections: {}}");
  EXPECT_FALSE(read.local_storage || read.failed_bare_pods);
  EXPECT_TRUE(read.daemon_set_pods && read.system_critical_pods && read.pods_with_claims);
}

TEST(DefaultEvictor, WarnsOfSurprises) {
  EXPECT_THAT(Loaded(PolicyWith("", "{ignorePodsWithoutPDB: true}")).warnings,
              ElementsAre(HasSubstr("may now start to evict")));
  EXPECT_THAT(Loaded(PolicyWith("", "{nodeSelector: a=b}")).warnings,
              ElementsAre(HasSubstr("without `nodeFit: true`")));
  EXPECT_EQ(ProtectionsOf("{nodeSelector: a=b}").destination_selector, api::LabelSelector{});
}

TEST(DefaultEvictor, RefusesContradictions) {
  for (const auto& [args, error] :
       Cases{{"{ignorePvcPods: true, podProtections: {defaultDisabled: [DaemonSetPods]}}",
              "combined"},
             {"{podProtections: {extraEnabled: [PodsWithPVC, PodsWithPVC]}}", "twice"},
             {"{podProtections: {extraEnabled: [DaemonSetPods]}}", "one of PodsWithPVC"},
             {"{priorityThreshold: {name: high, value: 1}}", "not both"},
             {"{priorityThreshold: {value: 2000000001}}", "2000000000"},
             {"{noEvictionPolicy: mandatory}", "did you mean \"Mandatory\""},
             {"{minPodAge: 5}", "a duration"}}) {
    EXPECT_THAT(Refusal(PolicyWith("", args)), HasSubstr(error));
  }
}

TEST(OwnSettings, ReadsEveryKey) {
  const Policy policy = Loaded(PolicyWith(R"(rebalancer: {
    minConfidence: 0.8, movableOwnerKinds: [Job], ignoreDisposableEmptyDirs: true,
    honorAutoscalerAnnotations: false, startFirst: true, maxUnreadyNodeShare: 0.5, nodeWarmUp: 0s,
    paused: true, maxUnreadyReplacements: 3, replacementTimeout: 10s, readyTimeout: 2m,
    probation: 0s, backOff: 3m, maxBackOff: 4h, usageCoolDown: 5m,
    schedulerConfig: most-allocated})"));
  const planner::Settings& settings = policy.settings;
  EXPECT_EQ(settings.min_confidence, 0.8);
  EXPECT_THAT(settings.movable_owner_kinds, ElementsAre("Job"));
  EXPECT_TRUE(settings.ignore_disposable_empty_dirs && settings.start_first &&
              policy.pacing.paused);
  EXPECT_FALSE(settings.honor_autoscaler_annotations);
  EXPECT_EQ(settings.max_unready_node_share, 0.5);
  EXPECT_EQ(settings.node_warm_up, 0s);
  EXPECT_EQ(settings.scheduler.description, "most-allocated preset");
  EXPECT_EQ(policy.pacing.max_unready_replacements, 3U);
  EXPECT_EQ(policy.pacing.replacement_timeout, 10s);
  EXPECT_EQ(policy.pacing.ready_timeout, 2min);
  EXPECT_EQ(policy.pacing.probation, 0s);
  EXPECT_EQ(policy.pacing.back_off, 3min);
  EXPECT_EQ(policy.pacing.max_back_off, 4h);
  EXPECT_EQ(policy.pacing.usage_cool_down, 5min);
}

TEST(OwnSettings, RefusesBadValues) {
  for (const auto& [fields, error] :
       Cases{{"minConfidence: 95", "from 0 to 1"},
             {"minConfidence: 0", "more than 0"},
             {"backOff: 2h, maxBackOff: 1h", "at least backOff"},
             {"readyTimeout: 0s", "longer than 0s"},
             {"schedulerConfig: MostAllocated", "did you mean \"most-allocated\""},
             {"timeWindows: [{timeZone: Europe/Atlantis}]", "unknown time zone"},
             {"timeWindows: [{start: '25:00', end: '03:00'}]", "a time of day"},
             {"timeWindows: [{start: '22:00'}]", "both start and end"},
             {"timeWindows: [{days: []}]", "name a day"},
             {"timeWindows: [{days: [sat]}]", "did you mean \"Sat\""},
             {"timeWindows: [null]", "a value is required"}}) {
    EXPECT_THAT(Refusal(PolicyWith("rebalancer: {" + fields + "}")), HasSubstr(error));
  }
}

bool IsOpen(const std::string& windows, const char* time) {
  return IsInside(
      Loaded(PolicyWith("rebalancer: {timeWindows: [" + windows + "]}")).pacing.time_windows,
      ParseTime(time).value());
}

TEST(TimeWindows, FollowTheZonesClockThroughSummerTime) {
  const std::string office = "{start: 9:00, end: 17:00, timeZone: Europe/Berlin}";
  EXPECT_FALSE(IsOpen(office, "2026-01-05T07:59:59Z"));
  EXPECT_TRUE(IsOpen(office, "2026-01-05T08:00:00Z"));
  EXPECT_FALSE(IsOpen(office, "2026-01-05T16:00:00Z"));
  EXPECT_TRUE(IsOpen(office, "2026-07-06T07:00:00Z"));
}

// 2026-01-04 is a Sunday.
TEST(TimeWindows, BelongToTheDayOnWhichTheyStart) {
  const std::string night = "{days: [Sun], start: '22:00', end: '05:00'}";
  EXPECT_FALSE(IsOpen(night, "2026-01-04T03:00:00Z"));
  EXPECT_TRUE(IsOpen(night, "2026-01-04T23:00:00Z"));
  EXPECT_TRUE(IsOpen(night, "2026-01-05T04:59:00Z"));
  EXPECT_FALSE(IsOpen(night, "2026-01-05T23:00:00Z"));
  EXPECT_TRUE(IsOpen(night + ", {days: [Monday]}", "2026-01-05T23:59:59Z"));
  EXPECT_FALSE(IsOpen("{days: [Monday]}", "2026-01-06T00:00:00Z"));
  EXPECT_TRUE(IsOpen("{start: '20:00', end: '24:00'}", "2026-01-05T23:59:59Z"));
  EXPECT_TRUE(IsOpen("", "2026-01-06T00:00:00Z"));
}

}  // namespace
}  // namespace rebalancer::policy
