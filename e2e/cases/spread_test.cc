#include "harness/fixture.h"

namespace rebalancer::e2e {
namespace {

using Spread = ClusterTest;

TEST_F(Spread, LeavesDuplicatesWhenTheEmptyNodeIsFull) {
  cluster().AddNodes(3);
  cluster().Occupy("n3", "8");
  cluster().Place(Deployment("web"), {3, 3, 0});

  ExpectHeld("web", {"WouldComeBack", "NoGain"});
  EXPECT_EQ(cluster().PerNode("web"), (Counts{3, 3, 0}));
}

TEST_F(Spread, MovesOnlyAsManyAsThereIsRoomFor) {
  cluster().AddNodes(1, "a");
  cluster().AddNodes(1, "b");
  cluster().Occupy("n2", "7900m");
  cluster().Place(Deployment("web").HardSpread(kZoneKey), {6, 0});

  EXPECT_EQ(RunFourTimes(), 1);
  EXPECT_EQ(cluster().PerNode("web"), (Counts{5, 1}));
}

TEST_F(Spread, WaitsForAZoneThatIsDown) {
  cluster().AddNodes(1, "a");
  cluster().AddNodes(1, "b");
  cluster().Add(Node("n3").Zone("c").NotReady());
  cluster().Place(Deployment("web").HardSpread(kZoneKey), {3, 1, 0});
  ExpectHeld("web", {"WouldStayPending", "ClusterUnhealthy"});

  cluster().Update(Node("n3").Zone("c"));

  EXPECT_EQ(RunFourTimes(), 1);
  EXPECT_EQ(cluster().PerNode("web"), (Counts{2, 1, 1}));
}

TEST_F(Spread, CountsProtectedPods) {
  cluster().AddNodes(1, "a");
  cluster().AddNodes(1, "b");
  cluster().Place(Deployment("web").HardSpread(kZoneKey), {2, 2});
  for (const PodState& pod : cluster().Pods("web")) {
    if (pod.node == "n1") cluster().Backdate(pod, 2h);
  }
  product().policy = CorePolicy({{"DefaultEvictor", "{minPodAge: 1h}"}});

  ExpectNoMoves();
  EXPECT_EQ(cluster().PerNode("web"), (Counts{2, 2}));
}

TEST_F(Spread, DoesNotMakeWayForJobPods) {
  cluster().AddNodes(1, "a");
  cluster().AddNodes(1, "b");
  const Json whole_team = R"({"labelSelector": {"matchLabels": {"team": "shop"}}})"_json;
  cluster().Place(Deployment("web").Label("team", "shop").HardSpread(kZoneKey, whole_team), {1, 1});
  cluster().Place(Job("report").Label("team", "shop"), {4, 0});

  ExpectNoMoves();
  EXPECT_EQ(cluster().PerNode("web"), (Counts{1, 1}));
  EXPECT_EQ(cluster().PerNode("report"), (Counts{4, 0}));
}

}  // namespace
}  // namespace rebalancer::e2e
