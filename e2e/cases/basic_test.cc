#include "cases/basic_test.h"

#include <cstdlib>

namespace rebalancer::e2e {

void Basic::SetUp() {
  product().access = GetParam().access(cluster());
  if (GetParam().launcher) setenv("E2E_BINARY", GetParam().launcher(binary_).c_str(), 1);
}

void Basic::TearDown() {
  if (GetParam().launcher) setenv("E2E_BINARY", binary_.c_str(), 1);
}

namespace {

TEST_P(Basic, RepairsPreferredAntiAffinity) {
  cluster().AddNodes(3);
  cluster().Place(Deployment("web").PreferApartFrom("web", 1), {2, 1, 0});
  product().policy = Policy({{"RemovePodsViolatingInterPodAntiAffinity"}});

  EXPECT_EQ(RunFourTimes(), 1);
  EXPECT_EQ(cluster().PerNode("web"), (Counts{1, 1, 1}));
}

TEST_P(Basic, EvensOutZonesAfterARollout) {
  Counts layout;
  for (const auto& [zone, replicas] : {std::pair("a", 10), {"b", 8}, {"c", 12}}) {
    cluster().AddNodes(12, zone);
    layout.insert(layout.end(), replicas, 1);
    layout.insert(layout.end(), 12 - replicas, 0);
  }
  cluster().Place(Deployment("web"), layout);

  EXPECT_EQ(RunFourTimes(), 2);
  EXPECT_EQ(cluster().PerZone("web"), (Counts{10, 10, 10}));
}

TEST_P(Basic, CountsReplicasOnFullNodes) {
  cluster().AddNodes(5, "a");
  cluster().AddNodes(3, "b");
  for (const char* node : {"n1", "n2", "n3", "n4"}) cluster().Occupy(node, "7900m");
  cluster().Place(Deployment("web"), {1, 1, 1, 1, 0, 1, 1, 0});

  EXPECT_EQ(RunFourTimes(), 1);
  EXPECT_EQ(cluster().PerZone("web"), (Counts{3, 3}));
}

TEST_P(Basic, LeavesPodsThatPreferTheOnlyOnDemandNode) {
  cluster().Add(Node("on-demand").Label("capacity", "ON_DEMAND"));
  for (const char* name : {"spot-1", "spot-2", "spot-3"}) {
    cluster().Add(Node(name).Label("capacity", "SPOT"));
  }
  cluster().Place(Deployment("web").PreferNodes(1, "capacity", "NotIn", "SPOT"), {2, 0, 0, 0});

  ExpectHeld("web", {"WouldComeBack"});
  EXPECT_EQ(cluster().PerNode("web"), (Counts{2, 0, 0, 0}));
}

TEST_P(Basic, LeavesPodsThatAResidentRepels) {
  cluster().AddNodes(2);
  cluster().Place(Deployment("web"), {2, 0});
  cluster().Place(Deployment("loner").RequireApartFrom("web"), {0, 1});

  ExpectHeld("web", {"WouldComeBack"});
  EXPECT_EQ(cluster().PerNode("web"), (Counts{2, 0}));
}

TEST_P(Basic, LeavesPodsThatAResidentSoftlyRepels) {
  cluster().AddNodes(2);
  cluster().Place(Deployment("web"), {2, 0});
  cluster().Place(Deployment("loner").PreferApartFrom("web", 100), {0, 1});

  ExpectHeld("web", {"WouldComeBack"});
  EXPECT_EQ(cluster().PerNode("web"), (Counts{2, 0}));
}

TEST_P(Basic, LeavesFiveReplicasOnFourNodes) {
  cluster().AddNodes(4);
  cluster().Place(Deployment("web").PreferApartFrom("web", 100), {2, 1, 1, 1});

  // No placement is better, so no pod is at fault and none is listed.
  ExpectNoMoves();
  EXPECT_THAT(product().Plan()["held"], testing::IsEmpty());
  EXPECT_EQ(cluster().PerNode("web"), (Counts{2, 1, 1, 1}));
}

TEST_P(Basic, RepairsRequiredAntiAffinity) {
  cluster().AddNodes(4);
  cluster().Place(Deployment("web").RequireApartFrom("web"), {2, 1, 1, 0});

  EXPECT_EQ(RunFourTimes(), 1);
  EXPECT_EQ(cluster().PerNode("web"), (Counts{1, 1, 1, 1}));
}

TEST_P(Basic, LeavesRequiredAntiAffinityWithNoRoom) {
  cluster().AddNodes(4);
  cluster().Place(Deployment("web").RequireApartFrom("web"), {2, 1, 1, 1});

  ExpectHeld("web", {"WouldStayPending"});
  EXPECT_EQ(cluster().PerNode("web"), (Counts{2, 1, 1, 1}));
}

TEST_P(Basic, MovesOneAtATimeUnderABudgetOfOne) {
  cluster().AddNodes(3);
  cluster().Add(MaxUnavailable("web", 1));
  cluster().Place(Deployment("web"), {6, 0, 0});
  cluster().kubelet().SetTiming("web", {.ready_after = 300ms});

  EXPECT_EQ(RunFourTimes(), 4);
  EXPECT_EQ(cluster().PerNode("web"), (Counts{2, 2, 2}));
  EXPECT_EQ(cluster().kubelet().History().FewestReady("web"), 5);
}

TEST_P(Basic, SaysThatABudgetOfZeroForbidsMoves) {
  cluster().AddNodes(3);
  cluster().Add(MinAvailable("web", "100%"));
  cluster().Place(Deployment("web"), {3, 0, 0});

  ExpectHeld("web", {"BudgetForbids"});
  EXPECT_EQ(cluster().PerNode("web"), (Counts{3, 0, 0}));
}

TEST_P(Basic, LeavesPodsWhoseVolumesPinTheZone) {
  cluster().AddNodes(3, "a");
  cluster().AddNodes(3, "b");
  for (const char* claim : {"data-db-0", "data-db-1", "data-db-2"}) cluster().AddVolume(claim, "a");
  cluster().Place(StatefulSetWithClaims("db").SoftSpread(kZoneKey), {1, 1, 1});

  // The three nodes of zone a tie.
  using Reasons = std::set<std::string>;
  ExpectHeld("db",
             GetParam().reads_volumes ? Reasons{"NoGain", "WouldComeBack"} : Reasons{"CannotTell"});
  EXPECT_EQ(cluster().PerNode("db"), (Counts{1, 1, 1, 0, 0, 0}));
}

}  // namespace
}  // namespace rebalancer::e2e
