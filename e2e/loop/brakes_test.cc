#include <fmt/format.h>

#include "harness/admission_policy.h"
#include "harness/fixture.h"

namespace rebalancer::e2e {
namespace {

using testing::ElementsAre;

using Brakes = ClusterTest;

TEST_F(Brakes, NothingMovesWhileManyNodesAreNotReady) {
  cluster().AddNodes(5);
  cluster().Place(Deployment("web"), {3, 0, 0, 0, 0});
  cluster().Update(Node("n4").NotReady());
  cluster().Update(Node("n5").NotReady());
  ExpectHeld("web", {"ClusterUnhealthy"});

  cluster().Update(Node("n4"));
  EXPECT_THAT(Outcomes(product().Run()), ElementsAre("Gain", "Gain"));
}

TEST_F(Brakes, NothingMovesOntoANodeThatHasJustBecomeReady) {
  cluster().AddNodes(2);
  cluster().Place(Deployment("web"), {2, 0});
  cluster().Update(Node("n2").ReadySince(Now() - 1min));
  ExpectHeld("web", {"UnsettledNode"});

  cluster().Update(Node("n2").ReadySince(Now() - 6min));
  EXPECT_THAT(Outcomes(product().Run()), ElementsAre("Gain"));
}

TEST_F(Brakes, NothingMovesOntoANodeThatAnAutoscalerIsAboutToRemove) {
  cluster().AddNodes(2);
  // Tolerating the taint, it would land there.
  const Json toleration = {{"effect", "PreferNoSchedule"}, {"operator", "Exists"}};
  cluster().Place(Deployment("web").Spec({{"tolerations", Json::array({toleration})}}), {2, 0});
  cluster().Update(Node("n2").Taint("DeletionCandidateOfClusterAutoscaler", "PreferNoSchedule"));
  ExpectHeld("web", {"UnsettledNode"});
}

TEST_F(Brakes, AnEvictionWithoutAReplacementStopsEverythingUntilOneComes) {
  cluster().AddNodes(2);
  for (const char* name : {"a", "b", "c"}) cluster().Place(Deployment(name), {2, 0});
  // No rule of ours can foresee an admission policy's verdict.
  const Json refusal = RefuseByPolicy(cluster(), "pods", "true");
  product().policy = CorePolicy({}, "rebalancer: {replacementTimeout: 1s}");

  EXPECT_THAT(Outcomes(product().Run()), ElementsAre("NoReplacement"));
  EXPECT_THAT(HeldReasons(product().Run(), "c"), ElementsAre("ClusterUnhealthy"));
  EXPECT_EQ(cluster().Evictions(), 1);

  cluster().api().Delete(PathOf(refusal));
  cluster().Settle();
  product().policy = CorePolicy();
  EXPECT_THAT(Outcomes(product().Run()), ElementsAre("Gain", "Gain"));
}

TEST_F(Brakes, AnOverdrawnQuotaHoldsThePodsThatItWouldNotReplace) {
  cluster().AddNodes(2);
  cluster().Place(Deployment("web"), {2, 0});
  const Json quota = cluster().api().Create(Object("v1", "ResourceQuota", "lowered"));
  cluster().api().Patch(PathOf(quota) + "/status",
                        {{"status", {{"hard", {{"pods", "1"}}}, {"used", {{"pods", "2"}}}}}});
  ExpectHeld("web", {"WouldStayPending"});
}

TEST_F(Brakes, OnlySoManyReplacementsMayBeUnready) {
  cluster().AddNodes(2);
  for (const char* name : {"a", "b", "c", "d"}) cluster().Place(Deployment(name), {2, 0});
  cluster().kubelet().SetTiming("", {.ready_after = kNever});
  product().policy = CorePolicy({}, "rebalancer: {maxUnreadyReplacements: 2}");

  product().Run({"--timeout=5s"});
  EXPECT_EQ(cluster().Evictions(), 2);
  EXPECT_THAT(HeldReasons(product().Run(), "d"), ElementsAre("ClusterUnhealthy"));
  EXPECT_EQ(cluster().Evictions(), 2);

  cluster().kubelet().SetTiming("", {});
  cluster().Settle();
  product().Run();
  EXPECT_EQ(cluster().Evictions(), 4);
  EXPECT_EQ(cluster().kubelet().History().MostInFlight(), 2);
}

TEST_F(Brakes, NothingMovesOutsideTheTimeWindows) {
  cluster().AddNodes(2);
  cluster().Place(Deployment("web"), {2, 0});
  const auto window = [](std::chrono::hours from, std::chrono::hours to) {
    // Tokyo is nine hours ahead all year.
    const auto clock = [](std::chrono::hours offset) {
      return FormatTime(Now() + 9h + offset).substr(11, 5);
    };
    return CorePolicy(
        {}, fmt::format(
                "rebalancer: {{timeWindows: [{{start: '{}', end: '{}', timeZone: Asia/Tokyo}}]}}",
                clock(from), clock(to)));
  };

  product().policy = window(2h, 3h);
  EXPECT_THAT(HeldReasons(product().Run(), "web"), ElementsAre("OutsideWindow"));
  EXPECT_EQ(cluster().Evictions(), 0);
  product().policy = window(-1h, 1h);
  EXPECT_THAT(Outcomes(product().Run()), ElementsAre("Gain"));
}

TEST_F(Brakes, ALateReplacementKeepsItsRoomWhileOtherWorkloadsMove) {
  cluster().AddNodes(2);
  cluster().Occupy("n2", "6");  // Room for one large pod.
  cluster().Place(StatefulSet("db").Requests("1500m").PreferApartFrom("db", 1), {2, 0});
  cluster().Place(Deployment("web").Requests("1500m"), {2, 0});
  cluster().Place(Deployment("a").Requests("10m").RequireApartFrom("a"), {2, 0});
  cluster().Place(Deployment("z").Requests("10m"), {2, 0});
  cluster().kubelet().SetTiming("db", {.gone_after = kNever});
  cluster().Occupy("n1", "1900m");

  Process run = product().Start({"run"});
  WaitUntil("z has moved", [&] { return cluster().PerNode("z") == Counts{1, 1}; });
  cluster().kubelet().SetTiming("db", {});
  EXPECT_EQ(run.Wait().exit_code, 0);
  cluster().Settle();
  EXPECT_EQ(cluster().PerNode("db"), (Counts{1, 1}));
  EXPECT_EQ(cluster().PerNode("web"), (Counts{2, 0}));
  EXPECT_EQ(cluster().Evictions(), 3);
}

}  // namespace
}  // namespace rebalancer::e2e
