#include <gmock/gmock.h>

#include "rebalancer/api/annotations.h"
#include "support/planning.h"

namespace rebalancer::test {
namespace {

namespace annotation = api::annotation;
using planner::Method;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::SizeIs;

constexpr auto kPercent = api::CountOrPercent::Unit::kPercent;

// Two replicas on one of two nodes: one moves, unless a check holds it.
class Crowded : public testing::Test, public Planning {
 protected:
  Crowded() {
    AddNodes(2);
    Enable("RemoveDuplicates");
  }

  std::string FateOf(const App& app) {
    pods.clear();
    Place(app, {2, 0});
    return Fate(app.name);
  }

  App web_{"web"};
};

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
  circumstances.held_workloads["default/ReplicaSet/web-v1"] = {planner::HoldReason::kBackedOff};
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
