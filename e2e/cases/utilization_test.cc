#include "harness/fixture.h"

namespace rebalancer::e2e {
namespace {

class Utilization : public ClusterTest {
 protected:
  const Plugin low_ = {"LowNodeUtilization",
                       "{thresholds: {cpu: 20}, targetThresholds: {cpu: 50}}"};
};

TEST_F(Utilization, LeavesPodsThatMayNotUseTheIdleNode) {
  cluster().Add(Node("busy").Label("pool", "web"));
  cluster().Add(Node("idle").Label("pool", "batch"));
  cluster().Place(Deployment("web").Requests("1").OnlyOn("pool", "web"), {6, 0});
  product().policy = Policy({low_});

  ExpectHeld("web", {"WouldComeBack"});
  EXPECT_EQ(cluster().PerNode("web"), (Counts{6, 0}));
}

TEST_F(Utilization, MovesOnlyThePodThatWouldStayAway) {
  cluster().AddNodes(2);
  cluster().Occupy("n1", "5");
  cluster().Place(Deployment("homebody").PreferNodes(100, kHostKey, "In", "n1"), {1, 0});
  cluster().Place(Deployment("drifter"), {1, 0});
  product().policy = Policy({low_, {"DefaultEvictor", "{minReplicas: 1}"}});

  EXPECT_EQ(RunFourTimes(), 1);
  EXPECT_EQ(cluster().PerNode("homebody"), (Counts{1, 0}));
  EXPECT_EQ(cluster().PerNode("drifter"), (Counts{0, 1}));
}

}  // namespace
}  // namespace rebalancer::e2e
