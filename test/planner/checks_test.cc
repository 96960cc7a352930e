#include <gmock/gmock.h>

#include "planner/crowded.h"
#include "rebalancer/api/annotations.h"

namespace rebalancer::test {
namespace {

namespace annotation = api::annotation;
using planner::Method;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::SizeIs;

constexpr auto kPercent = api::CountOrPercent::Unit::kPercent;

using Protection = Crowded;

TEST_F(Protection, LocalStorageIsProtectedUnlessDisabled) {
  web_.Mount({.name = "cache", .empty_dir = api::EmptyDirSource()});
  EXPECT_EQ(FateOf(web_), "Protected");
  EXPECT_THAT(Plan().held[0].hold->detail, HasSubstr("volume cache"));
  protections().local_storage = false;
  EXPECT_EQ(Fate("web"), "Moves");
}

TEST_F(Protection, ADisposableEmptyDirDoesNotProtect) {
  const api::Volume disk = {.name = "cache", .empty_dir = api::EmptyDirSource()};
  settings.ignore_disposable_empty_dirs = true;
  EXPECT_EQ(FateOf(App("web").Mount({.name = "tmp", .empty_dir = {{"Memory"}}})), "Moves");
  EXPECT_EQ(FateOf(App("web").Mount(disk).Annotate(annotation::kSafeLocalVolumes, "a,cache")),
            "Moves");
  EXPECT_EQ(FateOf(App("web").Mount(disk)), "Protected");
  last<api::ReplicaSet>().pod_template.spec.volumes.clear();  // So it was injected.
  EXPECT_EQ(Fate("web"), "Moves");
}

TEST_F(Protection, AnnotationsThatForbidAreHonoured) {
  EXPECT_EQ(FateOf(App("web").Annotate(annotation::kEvict, "false")), "Protected");
  EXPECT_EQ(FateOf(App("web").Annotate(annotation::kSafeToEvict, "false")), "Protected");
  EXPECT_EQ(FateOf(App("web").Annotate(annotation::kDoNotDisrupt, "2h")), "Moves");
  EXPECT_EQ(FateOf(App("web").Annotate(annotation::kDoNotDisrupt, "48h")), "Protected");
  settings.honor_autoscaler_annotations = false;
  EXPECT_EQ(Fate("web"), "Moves");
}

TEST_F(Protection, AnyValueThatSaysNoForbids) {
  for (const char* value :
       {"no", "No", " false ", "\"false\"", "0", "off", "never", "do-not-evict"}) {
    EXPECT_EQ(FateOf(App("web").Annotate(annotation::kEvict, value)), "Protected") << value;
    EXPECT_EQ(FateOf(App("web").Annotate(annotation::kSafeToEvict, value)), "Protected") << value;
  }
  EXPECT_EQ(FateOf(App("web").Annotate(annotation::kSafeToEvict, "on-completion")), "Protected");
  EXPECT_EQ(FateOf(App("web").Annotate(annotation::kSafeToEvict, "true")), "Moves");
  web_.Mount({.name = "logs", .host_path = api::Present()});
  for (const char* value : {"", "true", "yes", "now"})
    EXPECT_EQ(FateOf(web_.Annotate(annotation::kEvict, value)), "Moves") << value;
}

TEST_F(Protection, ADaemonSetOfAnyGroupIsOne) {
  Enable("PodLifeTime", "{maxPodLifeTimeSeconds: 60}");
  Place(App("agent", "DaemonSet"), {1, 1});
  for (api::Pod& pod : pods)
    pod.metadata.owner_references[0].api_version = "apps.kruise.io/v1alpha1";
  EXPECT_EQ(Fate("agent"), "Protected");
  protections().daemon_set_pods = false;
  EXPECT_EQ(Fate("agent"), "Moves");
}

TEST_F(Protection, ConsentWaivesProtectionsButNotAStaticPod) {
  web_.Mount({.name = "logs", .host_path = api::Present()}).Annotate(annotation::kEvict, "");
  EXPECT_EQ(FateOf(web_), "Moves");
  EXPECT_EQ(FateOf(web_.Annotate(annotation::kMirror, "x")), "Protected");
}

TEST_F(Protection, APreferenceToStayOrdersVictimsOrBindsByPolicy) {
  Place(web_, {2, 0});
  Set(pod("web-0").metadata.annotations, std::string(annotation::kPreferNoEviction), "");
  EXPECT_THAT(Victims(), ElementsAre("web-1"));
  EXPECT_EQ(FateOf(web_.Annotate(annotation::kPreferNoEviction, "")), "Moves");
  protections().no_eviction_is_mandatory = true;
  EXPECT_EQ(Fate("web"), "Protected");
}

TEST_F(Protection, APriorityThresholdOutlastsTheCriticalPodsProtection) {
  EXPECT_EQ(FateOf(web_.Priority(2'000'000'000)), "Protected");
  protections().system_critical_pods = false;
  EXPECT_EQ(Fate("web"), "Moves");
  protections().priority_threshold = 1000;
  EXPECT_EQ(FateOf(web_.Priority(1000)), "Protected");
  EXPECT_EQ(FateOf(web_.Priority(999)), "Moves");
  protections().priority_threshold_class = "high";
  EXPECT_EQ(Fate("web"), "CannotTell");
  others.emplace_back(api::PriorityClass{{.name = "high"}, 500});
  EXPECT_EQ(Fate("web"), "Protected");
}

TEST_F(Protection, SelectorsNarrowWhatMoves) {
  protections().selector = SelectorOf("other");
  EXPECT_EQ(FateOf(web_), "Protected");
  protections() = {.namespace_selector = {{{"tier", "test"}}}};
  others.emplace_back(api::Namespace{{.name = "default"}});
  EXPECT_EQ(Fate("web"), "Protected");
  last<api::Namespace>().metadata.labels = {{"tier", "test"}};
  EXPECT_EQ(Fate("web"), "Moves");
  protections().destination_selector = {{{kHost, "n1"}}};
  EXPECT_EQ(Fate("web"), "Protected");
}

TEST_F(Protection, TooFewOrTooYoungReplicasStay) {
  protections() = {.min_replicas = 3};
  EXPECT_EQ(FateOf(web_), "Protected");
  protections() = {.min_pod_age = 25h};
  EXPECT_EQ(Fate("web"), "Protected");
  protections() = {.min_replicas = 2, .min_pod_age = 23h};
  EXPECT_EQ(Fate("web"), "Moves");
}

TEST_F(Protection, MinReplicasDoesNotKeepFailedPodsOfALargeEnoughOwner) {
  Enable("RemoveFailedPods");
  protections().min_replicas = 2;
  Place(App("many", "Job"), {3, 0});
  Place(App("one", "Job"), {1, 0});
  for (const char* name : {"many-0", "many-1", "many-2", "one-0"}) Fail(name);
  EXPECT_THAT(Victims(), ElementsAre("many-0", "many-1"));
}

TEST_F(Protection, PodsWithoutABudgetCanBeProtected) {
  protections().pods_without_budget = true;
  EXPECT_EQ(FateOf(web_), "Protected");
  AddBudget("web").max_unavailable = {1};
  EXPECT_EQ(Fate("web"), "Moves");
}

TEST_F(Protection, ClaimsAreProtectedByStorageClass) {
  others.emplace_back(api::PersistentVolume{{.name = "disk"}});
  others.emplace_back(api::PersistentVolumeClaim{
      .metadata = {.name = "data",
                   .ns = "default",
                   .annotations = {{std::string(annotation::kBindCompleted), "yes"}}},
      .volume_name = "disk",
      .storage_class_name = "slow",
      .phase = api::ClaimPhase::kBound});
  EXPECT_EQ(FateOf(web_.Mount({.name = "data", .persistent_volume_claim = {{"data"}}})), "Moves");
  protections().pods_with_claims = true;
  EXPECT_EQ(Fate("web"), "Protected");
  protections().protected_storage_classes = {"fast"};
  EXPECT_EQ(Fate("web"), "Moves");
  forbidden = {api::Kind::kPersistentVolume};
  EXPECT_EQ(Fate("web"), "CannotTell");
}

using Owner = Crowded;

TEST_F(Owner, JobsAndOperatorsPodsMoveOnlyByConsent) {
  EXPECT_EQ(FateOf(App("batch", "Job")), "RunningJob");
  EXPECT_EQ(FateOf(App("pg", "Cluster").SoftSpread(kHost)), "UnknownOwner");
  settings.movable_owner_kinds = {"Cluster"};
  EXPECT_EQ(Fate("pg"), "Moves");
}

TEST_F(Owner, AnOperatorsStatefulSetMovesOnlyByConsent) {
  EXPECT_EQ(FateOf(App("db", "StatefulSet")), "Moves");
  for (const bool controls : {true, false}) {
    last<api::StatefulSet>().metadata.owner_references = {
        {"db.example.com/v1", "Cluster", "db", "1", controls}};
    EXPECT_EQ(Fate("db"), "UnknownOwner");
  }
  EXPECT_EQ(Plan().held.at(0).hold->remedy, "add Cluster to rebalancer.movableOwnerKinds");
  settings.movable_owner_kinds = {"Cluster"};
  EXPECT_EQ(Fate("db"), "Moves");
}

TEST_F(Owner, AnOperatorsUnlikePodsAreNoReplicas) {
  settings.movable_owner_kinds = {"Suite"};
  Enable("RemoveZoneImbalance");
  Label("n2", kZone, "b");
  EXPECT_EQ(FateOf(App("suite", "Suite").SoftSpread(kHost)), "Moves");
  pod("suite-1").spec.containers[0].image = "store:1";
  EXPECT_EQ(Fate("suite"), "");
  Enable("RemovePodsViolatingNodeTaints");
  Taint("n1", "maintenance");
  EXPECT_EQ(Fate("suite"), "LastReadyReplica");
}

TEST_F(Owner, AnExclusionTakesTheKindThatUsersKnow) {
  const auto fate = [&](const std::string& strategy, const std::string& args,
                        const std::string& app) {
    settings.profiles[0].strategies.clear();
    Enable(strategy, args);
    return Fate(app);
  };
  Place(web_, {2, 0});
  EXPECT_EQ(fate("RemoveDuplicates", "{excludeOwnerKinds: [Deployment]}", "web"), "");
  EXPECT_EQ(fate("RemoveDuplicates", "{excludeOwnerKinds: [StatefulSet]}", "web"), "Moves");
  EXPECT_EQ(
      fate("PodLifeTime", "{maxPodLifeTimeSeconds: 1, ownerKinds: {exclude: [Deployment]}}", "web"),
      "");
  EXPECT_EQ(
      fate("PodLifeTime", "{maxPodLifeTimeSeconds: 1, ownerKinds: {include: [Deployment]}}", "web"),
      "");
  Fail("web-0");
  EXPECT_EQ(fate("RemoveFailedPods", "{excludeOwnerKinds: [Deployment]}", "web"), "");
  Place(App("nightly-29561760", "Job"), {1, 0});
  Place(App("once", "Job"), {1, 0});
  Fail("nightly-29561760-0");
  Fail("once-0");
  EXPECT_EQ(fate("RemoveFailedPods", "{excludeOwnerKinds: [CronJob]}", "nightly"), "");
  EXPECT_EQ(Fate("once"), "Moves");
}

TEST_F(Owner, ASiblingCountsOnlyOnceItHasStayedUp) {
  Place(web_, {2, 0});
  const auto fate = [&](int32_t restarts, Duration ready_for) {
    pod("web-1").status = RunningSince(kNow - std::chrono::ceil<std::chrono::seconds>(ready_for));
    pod("web-1").status.container_statuses[0].restart_count = restarts;
    return Fate("web");
  };
  EXPECT_EQ(fate(40, 1s), "ReplicasOnTheirWay");
  EXPECT_EQ(fate(40, 9min), "ReplicasOnTheirWay");
  EXPECT_EQ(fate(40, 10min), "Moves");
  EXPECT_EQ(fate(1, 59s), "ReplicasOnTheirWay");
  EXPECT_EQ(fate(1, 1min), "Moves");
  EXPECT_EQ(fate(0, 1s), "Moves");

  // Without a readiness probe, a quick restart does not show in the Ready condition.
  EXPECT_EQ(fate(3, 1h), "Moves");
  pod("web-1").status.container_statuses[0].last_exit = kNow - 5s;
  EXPECT_EQ(Fate("web"), "ReplicasOnTheirWay");

  pod("web-1").status = RunningSince(kNow - 1h);
  pod("web-1").status.conditions[0].last_transition_time = kNow - 5s;
  EXPECT_EQ(Fate("web"), "ReplicasOnTheirWay");
}

TEST_F(Owner, ASidecarsRestartsCountAndAFinishedInitContainersDoNot) {
  web_.pod.spec.init_containers = {{.name = "helper", .image = "helper:1"}};
  web_.pod.status = RunningSince(kNow - 1s);
  web_.pod.status.init_container_statuses = {{.name = "helper", .restart_count = 9}};
  EXPECT_EQ(FateOf(web_), "Moves");
  web_.pod.spec.init_containers[0].restart_policy = api::ContainerRestartPolicy::kAlways;
  EXPECT_EQ(FateOf(web_), "ReplicasOnTheirWay");
  Enable("RemovePodsHavingTooManyRestarts",
         "{podRestartThreshold: 5, includingInitContainers: true}");
  EXPECT_EQ(Fate("web"), "Moves");
}

TEST_F(Owner, TheOnlyReadyReplicaStaysForAHardRuleButNotForCleanUp) {
  Enable("RemovePodsViolatingNodeTaints");
  Taint("n1", "maintenance");
  Place(web_, {1, 0});
  EXPECT_EQ(Fate("web"), "LastReadyReplica");
  protections().min_replicas = 1;
  EXPECT_EQ(Fate("web"), "Moves");
  protections().min_replicas = 0;
  pod("web-0").metadata.annotations = {{std::string(annotation::kEvict), "true"}};
  EXPECT_EQ(Fate("web"), "Moves");
  pod("web-0").metadata.annotations.clear();
  Enable("PodLifeTime", "{maxPodLifeTimeSeconds: 60}");
  EXPECT_EQ(Fate("web"), "Moves");
}

TEST_F(Owner, ARolloutHoldsEveryRevision) {
  Place(web_, {2, 0});
  api::ReplicaSet next = last<api::ReplicaSet>();
  next.metadata.name = "web-v2";
  others.emplace_back(next);
  EXPECT_EQ(Fate("web"), "RollingOut");
  last<api::ReplicaSet>().replicas = 0;
  EXPECT_EQ(Fate("web"), "Moves");
  last<api::Deployment>().metadata.generation = 2;
  EXPECT_EQ(Fate("web"), "RollingOut");
}

TEST_F(Owner, ReplicasMustAllBeThereAndAvailable) {
  Place(web_, {2, 0});
  for (const int32_t replicas : {1, 3}) {
    last<api::ReplicaSet>().replicas = replicas;
    EXPECT_EQ(Fate("web"), "ReplicasOnTheirWay");
  }
  last<api::ReplicaSet>().replicas = 2;
  last<api::ReplicaSet>().min_ready_seconds = 60;
  pod("web-1").status = RunningSince(kNow - 59s);
  EXPECT_EQ(Fate("web"), "ReplicasOnTheirWay");
  pod("web-1").status = RunningSince(kNow - 60s);
  EXPECT_EQ(Fate("web"), "Moves");
}

TEST_F(Owner, APodThatWouldComeBackAsAnotherRevisionStays) {
  EXPECT_EQ(FateOf(App("db", "StatefulSet")), "Moves");
  last<api::StatefulSet>().update_revision = "v2";
  EXPECT_EQ(Fate("db"), "RollingOut");
  last<api::StatefulSet>().partition = 1;
  EXPECT_THAT(Victims(), ElementsAre("db-0"));
  last<api::StatefulSet>().update_strategy = api::UpdateStrategy::kOnDelete;
  EXPECT_EQ(Fate("db"), "CannotTell");
}

TEST_F(Owner, WhatWeCannotPredictStays) {
  Place(web_, {2, 0});
  last<api::ReplicaSet>().pod_template.spec.node_name = "n1";
  EXPECT_EQ(Fate("web"), "CannotTell");
  EXPECT_EQ(FateOf(web_), "Moves");
  last<api::ReplicaSet>().metadata.deletion_timestamp = kNow;
  EXPECT_EQ(Fate("web"), "CannotTell");
  web_.pod.spec.scheduler_name = "volcano";
  EXPECT_EQ(FateOf(web_), "CannotTell");
}

TEST_F(Owner, OnlyADeploymentMovesWhenOwnersCannotBeRead) {
  forbidden = {api::Kind::kReplicaSet, api::Kind::kDeployment, api::Kind::kStatefulSet};
  EXPECT_EQ(FateOf(web_), "Moves");
  EXPECT_EQ(FateOf(App("db", "StatefulSet")), "CannotTell");
  EXPECT_THAT(Plan().held[0].hold->remedy, HasSubstr("statefulsets"));
}

TEST_F(Owner, TheMoveMustSuitTheNewestSiblingToo) {
  Place(web_.Nodes(100, kHost, "n2"), {2, 0});
  Occupy("n2", "7");
  EXPECT_EQ(Fate("web"), "Moves");
  pod("web-1").metadata.creation_timestamp = kNow;
  pod("web-1").spec.containers.push_back({.resources = {.requests = {{"cpu", Amount("1")}}}});
  EXPECT_EQ(Fate("web"), "WouldComeBack");
}

using Budget = Crowded;

TEST_F(Budget, OneThatAllowsNothingForbids) {
  Place(web_, {2, 0});
  AddBudget("web").max_unavailable = {0};
  EXPECT_EQ(Fate("web"), "BudgetForbids");
  AddBudget("web").min_available = {2};
  EXPECT_EQ(Fate("web"), "BudgetForbids");
  AddBudget("web").min_available = {51, kPercent};
  EXPECT_EQ(Fate("web"), "BudgetForbids");
  AddBudget("web").max_unavailable = {1, kPercent};
  EXPECT_EQ(Plan().moves.at(0).allowance.value().disruptions, 1);
}

TEST_F(Budget, AnotherWorkloadCanSpendIt) {
  Place(web_, {2, 0});
  Place(App("api"), {1, 1});
  AddBudget("all").max_unavailable = {1};
  last<api::PodDisruptionBudget>().selector = api::LabelSelector();
  EXPECT_EQ(Fate("web"), "Moves");
  MakeUnready("api-0");
  EXPECT_EQ(Fate("web"), "BudgetSpent");
  AddBudget("web").max_unavailable = {1};
  EXPECT_EQ(Fate("web"), "SeveralBudgets");
}

TEST_F(Budget, ARealEvictionNeedsTheServersCount) {
  Place(web_, {2, 0});
  circumstances.budget_source = planner::BudgetSource::kModelAndStatus;
  api::PodDisruptionBudget& budget = AddBudget("web");
  budget.max_unavailable = {1};
  budget.observed_generation = 1;
  EXPECT_EQ(Fate("web"), "BudgetSpent");
  budget.disruptions_allowed = 1;
  EXPECT_EQ(Fate("web"), "Moves");
  forbidden = {api::Kind::kPodDisruptionBudget};
  EXPECT_EQ(Fate("web"), "CannotTell");
}

TEST_F(Budget, AnUnreadyPodGoesAsTheEvictionApiAllows) {
  Enable("RemovePodsHavingTooManyRestarts", "{podRestartThreshold: 1}");
  Place(web_, {1, 1});
  MakeUnready("web-0");
  pod("web-0").status.container_statuses[0].restart_count = 1;
  AddBudget("web").min_available = {1};
  EXPECT_THAT(Victims(), ElementsAre("web-0"));
  MakeUnready("web-1");
  EXPECT_EQ(Fate("web"), "BudgetSpent");
  last<api::PodDisruptionBudget>().unhealthy_pod_eviction = api::UnhealthyPodEviction::kAlwaysAllow;
  EXPECT_THAT(Victims(), ElementsAre("web-0"));
}

using Limit = Crowded;

TEST_F(Limit, EachCountsItsOwnScope) {
  Place(web_, {4, 0});
  Place(App("api").In("shop"), {0, 4});
  EXPECT_THAT(Victims(), SizeIs(4));
  for (const planner::Limits& limits :
       {planner::Limits{.per_node = 1}, {.per_namespace = 1}, {.total = 2}}) {
    settings.limits = limits;
    EXPECT_THAT(Victims(), testing::UnorderedElementsAre("web-0", "api-0"));
    EXPECT_EQ(Held().at("web-1"), "LimitReached");
  }
  settings.limits = {.total = 0};
  EXPECT_EQ(Fate("web"), "LimitReached");
}

using Timing = Crowded;

TEST_F(Timing, ANodeMustHaveSettled) {
  node("n2").conditions[0].last_transition_time = kNow - 4min;
  EXPECT_EQ(FateOf(web_), "UnsettledNode");
  circumstances.now += 1min;
  EXPECT_EQ(Fate("web"), "Moves");
  node("n2").metadata.deletion_timestamp = kNow;
  EXPECT_EQ(Fate("web"), "UnsettledNode");
}

TEST_F(Timing, NothingMovesDuringAnOutage) {
  AddNodes(2);
  for (const char* name : {"n3", "n4"}) {
    node(name).conditions.clear();
    Taint(name, "node.kubernetes.io/not-ready");
  }
  EXPECT_EQ(FateOf(web_), "ClusterUnhealthy");
  settings.max_unready_node_share = 0.5;
  EXPECT_EQ(Fate("web"), "Moves");
}

TEST_F(Timing, ABackedOffWorkloadStays) {
  circumstances.held_workloads[{"default", "ReplicaSet", "web-v1"}] = {
      planner::HoldReason::kBackedOff};
  EXPECT_EQ(FateOf(web_), "BackedOff");
}

TEST_F(Timing, AWaitingPodTakesTheRoomFirst) {
  Place(web_.Requests("1").Nodes(100, kHost, "n2"), {2, 0});
  Occupy("n2", "7");
  EXPECT_EQ(Fate("web"), "Moves");
  Place(App("late").Requests("1").OnlyOn(kHost, "n2"), {1});
  pod("late-0").spec.node_name = "";
  pod("late-0").status = {};
  EXPECT_EQ(Fate("web"), "WouldComeBack");
}

TEST_F(Timing, APodThatRunsNowhereNeitherAttractsNorRepels) {
  Enable("RemovePodsViolatingInterPodAffinity");
  Enable("RemovePodsViolatingInterPodAntiAffinity");
  protections().min_replicas = 1;
  Place(web_.Beside(0, "cache"), {1, 0});
  Place(App("api").ApartFrom(0, "cache"), {0, 1});
  Place(App("cache", "StatefulSet").OnlyOn(kHost, "n2"), {0, 1});
  EXPECT_EQ(Fate("web"), "Moves");
  EXPECT_EQ(Fate("api"), "Moves");
  pods.erase(pods.begin() + 1);
  pod("cache-0").spec.node_name = "";
  for (const char* nominated : {"", "n2"}) {
    pod("cache-0").status = {.nominated_node_name = nominated};
    EXPECT_EQ(Fate("web"), "");
  }
  Place(App("api").ApartFrom(0, "cache"), {0, 1});
  EXPECT_THAT(Victims(), ElementsAre());
}

TEST_F(Timing, AVictimThatStillHoldsItsRoomCanMakeTheReplacementPreempt) {
  Enable("PodLifeTime", "{maxPodLifeTimeSeconds: 60, namespaces: {include: [shop]}}");
  Place(App("low").Requests("4"), {1, 1});
  Place(App("web").In("shop").Requests("4").Priority(10), {1, 1});
  EXPECT_EQ(Fate("web"), "WouldPreempt");
  pods.resize(2);
  Place(App("db", "StatefulSet").In("shop").Requests("4").Priority(10), {1, 1});
  EXPECT_THAT(Moves(), ElementsAre("db-0 to n1", "db-1 to n2"));
}

class StartFirst : public Crowded {
 protected:
  StartFirst() { settings.start_first = true; }
};

TEST_F(StartFirst, MovesALastReplicaThatAnEvictionWouldNot) {
  Enable("RemovePodsViolatingNodeAffinity",
         "{nodeAffinityType: [preferredDuringSchedulingIgnoredDuringExecution]}");
  Place(web_.Nodes(100, kHost, "n2"), {1, 0});
  AddBudget("web").min_available = {1};
  EXPECT_EQ(Plan().moves.at(0).method, Method::kStartFirst);
  settings.start_first = false;
  EXPECT_EQ(Fate("web"), "LastReadyReplica");
  protections().min_replicas = 1;
  EXPECT_EQ(Fate("web"), "BudgetForbids");
}

TEST_F(StartFirst, NeedsADeploymentThatMaySurge) {
  Place(web_, {2, 0});
  last<api::Deployment>().max_surge = {0};
  EXPECT_EQ(Fate("web"), "CannotStartFirst");
  last<api::Deployment>().max_surge.reset();
  last<api::Deployment>().strategy = api::UpdateStrategy::kRecreate;
  EXPECT_EQ(Fate("web"), "CannotStartFirst");
  last<api::Deployment>().metadata.annotations = {{std::string(annotation::kStartFirst), "false"}};
  EXPECT_EQ(Plan().moves.at(0).method, Method::kEvict);
}

TEST_F(StartFirst, HoldsWhereTheReleasedPodWouldLoseItsService) {
  others.emplace_back(
      api::Service{{.name = "stable", .ns = "default"}, {{"pod-template-hash", "v1"}}});
  EXPECT_EQ(FateOf(web_), "CannotStartFirst");
  EXPECT_THAT(Plan().held[0].hold->detail, HasSubstr("Service stable"));
}

TEST_F(StartFirst, NeedsRoomInTheQuota) {
  others.emplace_back(api::ResourceQuota{{.name = "cpu", .ns = "default"},
                                         {{"requests.cpu", Amount("299m")}},
                                         {{"requests.cpu", Amount("200m")}}});
  EXPECT_EQ(FateOf(web_), "CannotStartFirst");
  Set(last<api::ResourceQuota>().hard, "requests.cpu", "300m");
  EXPECT_EQ(Fate("web"), "Moves");
}

TEST_F(StartFirst, HoldsAVolumeThatTwoNodesCannotShare) {
  web_.Mount({.name = "disk", .aws_elastic_block_store = {{"vol-1"}}});
  EXPECT_EQ(FateOf(web_), "CannotStartFirst");
}

}  // namespace
}  // namespace rebalancer::test
