#include "harness/fixture.h"

namespace rebalancer::e2e {
namespace {

class Rules : public ClusterTest {
 protected:
  void Enable(const std::string& rule, const std::string& args = "{}") {
    product().policy = Policy({{"RemovePodsViolating" + rule, args}, evictor_});
  }
  void LetLastReplicasMove() { evictor_.args = "{minReplicas: 1}"; }

 private:
  Plugin evictor_ = {"DefaultEvictor"};
};

TEST_F(Rules, DuplicatesSpreadUnlessTheirOwnerKindIsExcluded) {
  cluster().AddNodes(2);
  cluster().Place(StatefulSet("db"), {2, 0});
  product().policy = Policy({{"RemoveDuplicates", "{excludeOwnerKinds: [StatefulSet]}"}});
  ExpectNoMoves();

  product().policy = Policy({{"RemoveDuplicates"}});
  EXPECT_EQ(RunFourTimes(), 1);
  EXPECT_EQ(cluster().PerNode("db"), (Counts{1, 1}));
}

TEST_F(Rules, AnyTopologyIsEvenedOutBeyondMaxSkew) {
  cluster().Add(Node("n1").Label("rack", "left"));
  cluster().Add(Node("n2").Label("rack", "right"));
  cluster().Place(Deployment("web"), {3, 1});
  product().policy = Policy({{"RemoveZoneImbalance", "{topologyKey: rack, maxSkew: 2}"}});
  ExpectNoMoves();

  product().policy = Policy({{"RemoveZoneImbalance", "{topologyKey: rack}"}});
  EXPECT_EQ(RunFourTimes(), 1);
  EXPECT_EQ(cluster().PerNode("web"), (Counts{2, 2}));
}

TEST_F(Rules, SoftSpreadIsMendedOnlyOnRequest) {
  for (const char* zone : {"a", "b"}) cluster().AddNodes(1, zone);
  cluster().Place(Deployment("web").SoftSpread(kZoneKey), {4, 0});
  Enable("TopologySpreadConstraint");
  ExpectNoMoves();

  Enable("TopologySpreadConstraint", "{constraints: [ScheduleAnyway]}");
  EXPECT_EQ(RunFourTimes(), 2);
  EXPECT_EQ(cluster().PerZone("web"), (Counts{2, 2}));
}

TEST_F(Rules, APodLeavesTheZoneOfAResidentThatRepelsIt) {
  cluster().AddNodes(2, "a");
  cluster().Place(Deployment("web"), {0, 1});
  cluster().Place(BarePod("guard").RequireApartFrom("web", kZoneKey), {1, 0});
  Enable("InterPodAntiAffinity");
  ExpectHeld("web", {"LastReadyReplica"});
  LetLastReplicasMove();
  Enable("InterPodAntiAffinity");
  ExpectHeld("web", {"WouldStayPending"});

  cluster().AddNodes(1, "b");
  EXPECT_EQ(RunFourTimes(), 1);
  EXPECT_EQ(cluster().PerNode("web"), (Counts{0, 0, 1}));
}

TEST_F(Rules, APodFollowsTheOneThatItRequiresOnceThereIsRoom) {
  cluster().AddNodes(1);
  cluster().Add(Node("n2").Allocatable("cpu", "100m"));
  cluster().Place(Deployment("cache"), {0, 1});
  cluster().Place(Deployment("web").RequireBeside("cache"), {1, 0});
  LetLastReplicasMove();
  Enable("InterPodAffinity");
  ExpectHeld("web", {"WouldStayPending"});

  cluster().Update(Node("n2"));
  EXPECT_EQ(RunFourTimes(), 1);
  EXPECT_EQ(cluster().PerNode("web"), (Counts{0, 1}));
}

TEST_F(Rules, RequiredNodeAffinityWaitsForAMatchingNode) {
  cluster().AddNodes(2);
  cluster().Place(Deployment("web").RequireNodes("disk", "In", "ssd"), {2, 0});
  Enable("NodeAffinity", "{nodeAffinityType: [requiredDuringSchedulingIgnoredDuringExecution]}");
  ExpectHeld("web", {"WouldStayPending"});

  cluster().Update(Node("n2").Label("disk", "ssd"));
  EXPECT_EQ(RunFourTimes(), 2);
  EXPECT_EQ(cluster().PerNode("web"), (Counts{0, 2}));
}

TEST_F(Rules, SoftTaintsCountOnlyOnRequest) {
  cluster().Add(Node("n1").Taint("old", "PreferNoSchedule"));
  cluster().Add(Node("n2").Taint("team", "NoSchedule", "red"));
  cluster().Add(Node("n3"));
  cluster().Place(Deployment("web"), {1, 1, 0});
  Enable("NodeTaints", "{excludedTaints: [team=red]}");
  ExpectNoMoves();

  Enable("NodeTaints", "{excludedTaints: [team=red], includePreferNoSchedule: true}");
  EXPECT_EQ(RunFourTimes(), 1);
  EXPECT_EQ(cluster().PerNode("web"), (Counts{0, 1, 1}));
}

TEST_F(Rules, AllowPendingLeavesOnePodWaitingUntilANodeComes) {
  cluster().Add(Node("old").Taint("retiring"));
  cluster().Place(Deployment("web"), {2});
  cluster().Place(Deployment("api"), {2});
  Enable("NodeTaints");
  ExpectHeld("web", {"WouldStayPending"});

  Enable("NodeTaints", "{allowPending: true}");
  for (int run = 0; run < 3; ++run) {
    product().Run({"--timeout=3s"});
    EXPECT_EQ(cluster().Evictions(), 1) << "run " << run;
  }
  EXPECT_THAT(cluster().Pending(), testing::SizeIs(1));

  cluster().Add(Node("new"));
  EXPECT_EQ(RunFourTimes(), 3);
  EXPECT_EQ(cluster().PerNode("web"), (Counts{0, 2}));
  EXPECT_EQ(cluster().PerNode("api"), (Counts{0, 2}));
}

}  // namespace
}  // namespace rebalancer::e2e
