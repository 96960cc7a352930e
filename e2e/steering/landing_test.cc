#include <cstdlib>
#include <iostream>

#include <fmt/format.h>

#include "harness/scheduler_configs.h"
#include "harness/steered_fixture.h"

namespace rebalancer::e2e {
namespace {

using testing::ElementsAre;

TEST_F(Steered, EachOwnerAndMethodLandsWhereTheSchedulerWouldNot) {
  AddNodesThatNeedSteering();
  const Json rollout = {{"apiVersion", "argoproj.io/v1alpha1"},
                        {"kind", "Rollout"},
                        {"name", "argo"},
                        {"uid", "argo"},
                        {"controller", true}};
  const std::vector<Workload> workloads = {
      Deployment("web"), StatefulSet("db"), Deployment(std::string(60, 'x')),
      Deployment("first").Annotate("rebalancer.io/start-first", "true"),
      Workload("apps/v1", "ReplicaSet", "argo")
          .Merge({{"metadata", {{"ownerReferences", Json::array({rollout})}}}})};
  for (const Workload& workload : workloads) cluster().Place(workload, {2, 0, 0});

  const Json plan = product().Plan();
  EXPECT_EQ(Field<Json>(plan, "/moves/0/steered"), true);
  EXPECT_EQ(Field<Json>(plan, "/moves/0/to"), Json::array({"n2"}));
  EXPECT_EQ(SteeredLandings::Of(product().Run()).on_first_choice, 5);
  ExpectAtRest();
  for (const Workload& workload : workloads)
    EXPECT_EQ(cluster().PerNode(workload.name()), (Counts{1, 1, 0})) << workload.name();
  EXPECT_GE(Nominations(), 5);
  EXPECT_EQ(cluster().kubelet().History().FewestReady("first"), 2);
  EXPECT_GT(cluster().kubelet().History().MostInFlight(), 1);
  EXPECT_EQ(product().Run().at("moves").size(), 0);
}

TEST_F(Steered, AMoveThatTheSchedulerGetsRightCostsNoRefusal) {
  cluster().AddNodes(4);
  cluster().Place(Deployment("web"), {4, 0, 0, 0});
  EXPECT_EQ(SteeredLandings::Of(product().Run()).as_planned, 3);
  ExpectAtRest();
  EXPECT_EQ(Nominations(), 0);
}

TEST_F(Steered, AShutdownMayOutlastAPodMove) {
  AddNodesThatNeedSteering();
  cluster().Place(StatefulSet("db"), {2, 0, 0});
  cluster().kubelet().SetTiming("db", {.gone_after = 17s});
  EXPECT_THAT(Outcomes(product().Run()), ElementsAre("Gain"));
  ExpectAtRest();
  EXPECT_EQ(cluster().PerNode("db"), (Counts{1, 1, 0}));
}

TEST_F(Steered, HighNodeUtilizationEmptiesANodeUnderTheDefaultScheduler) {
  cluster().AddNodes(3);
  cluster().Occupy("n2", "4");
  cluster().Occupy("n3", "4");
  for (const char* name : {"a", "b"}) cluster().Place(Deployment(name), {1, 1, 0});
  product().policy = Policy({{"HighNodeUtilization", "{thresholds: {cpu: 20}}"}}, kSteer);
  EXPECT_THAT(Outcomes(product().Run()), ElementsAre("Gain", "Gain"));
  ExpectAtRest();
  for (const char* name : {"a", "b"}) EXPECT_EQ(cluster().PerNode(name), (Counts{0, 1, 1}));
}

TEST_F(Steered, LowNodeUtilizationLandsOnTheCoolNode) {
  cluster().AddNodes(3);
  cluster().Occupy("n1", "5");
  cluster().Occupy("n2", "3");
  // The scheduler would rather have n2, which has no sibling.
  cluster().Place(Deployment("web").Requests("1"), {1, 0, 1});
  product().policy = Policy(
      {{"LowNodeUtilization", "{thresholds: {cpu: 20}, targetThresholds: {cpu: 70}}"}}, kSteer);
  EXPECT_THAT(Outcomes(product().Run()), ElementsAre("Gain"));
  EXPECT_EQ(cluster().PerNode("web"), (Counts{0, 0, 2}));
  EXPECT_GE(Nominations(), 1);
}

// E2E_STEERED_MOVES sets how many.
class ManySteeredMoves : public Steered, public testing::WithParamInterface<const char*> {
 protected:
  void SetUp() override {
    if (*GetParam() != '\0') UseOwnCluster({.scheduler_config = GetParam()});
    Steered::SetUp();
  }
};

TEST_P(ManySteeredMoves, LandAsPlanned) {
  const char* asked = std::getenv("E2E_STEERED_MOVES");
  const int wanted = asked != nullptr ? std::stoi(asked) : 40;
  constexpr int kNodes = 30;
  constexpr int kReplicas = 9;
  for (const char* zone : {"a", "b", "c"}) cluster().AddNodes(kNodes / 3, zone);
  cluster().Place(Deployment("ballast").Requests("2"), Counts(kNodes, 1));
  // These draw the default scheduler, and are ruled out.
  for (const std::string zone : {"b", "c"})
    cluster().Add(Node("joined-" + zone).Zone(zone).ReadySince(Now() + 1h));
  for (int i = 0; i * (kReplicas - 1) < wanted; ++i) {
    const std::string name = fmt::format("app{}", i);
    Workload workload = i % 5 == 0 ? StatefulSet(name) : Deployment(name);
    if (i % 5 == 1) workload.Annotate("rebalancer.io/start-first", "true");
    if (i % 3 == 0) workload.SoftSpread(kZoneKey);
    if (i % 3 == 1) workload.PreferApartFrom(name, 50);
    Counts layout(kNodes);
    layout[i * 7 % kNodes] = kReplicas;
    cluster().Place(workload.Requests(fmt::format("{}m", 20 + i % 4 * 30)), layout);
  }

  product().patience = 30min;
  const auto began = std::chrono::steady_clock::now();
  const SteeredLandings landings = SteeredLandings::Of(product().Run({"--timeout=25m"}));
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began;
  std::cout << fmt::format(
      "{} steered moves in {:.0f} s: {} as planned, {} on the first choice; {} nominations\n",
      landings.moves, took.count(), landings.as_planned, landings.on_first_choice, Nominations());
  EXPECT_GE(landings.moves, wanted);
  EXPECT_GE(landings.as_planned * 1000, landings.moves * 995);
  ExpectAtRest();
}

INSTANTIATE_TEST_SUITE_P(Scheduler, ManySteeredMoves, testing::Values("", kPackingConfig),
                         [](const auto& test) { return test.index == 0 ? "Default" : "Packing"; });

}  // namespace
}  // namespace rebalancer::e2e
