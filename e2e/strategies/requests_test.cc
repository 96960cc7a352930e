#include "harness/fixture.h"

namespace rebalancer::e2e {
namespace {

using Requests = ClusterTest;

TEST_F(Requests, AnOverusedNodeIsRelievedDownToItsTarget) {
  cluster().AddNodes(3);
  cluster().Place(Deployment("web").Requests("1"), {4, 0, 0});
  cluster().Place(Deployment("api").Requests("1"), {3, 0, 0});
  // Slow to stop, so that counting a victim that is still there would evict too many.
  cluster().kubelet().SetTiming("", {.gone_after = 2s});
  product().policy =
      Policy({{"LowNodeUtilization", "{thresholds: {cpu: 20}, targetThresholds: {cpu: 50}}"}});

  EXPECT_EQ(RunFourTimes(), 3);
  EXPECT_EQ(cluster().PerNode("web")[0] + cluster().PerNode("api")[0], 4);
}

class Consolidation : public ClusterTest {
 protected:
  void Populate() {
    cluster().AddNodes(3);
    cluster().Occupy("n1", "5", "20Gi");
    cluster().Place(Deployment("web").Requests("500m", "2Gi"), {0, 2, 0});
    cluster().Place(Deployment("api").Requests("500m", "2Gi"), {1, 0, 1});
    cluster().Occupy("n3", "100m");
    product().policy = Policy({{"HighNodeUtilization", "{thresholds: {cpu: 20}}"}});
  }
};

TEST_F(Consolidation, EmptiesOnlyTheNodeThatCanBeEmptied) {
  const std::string config = R"(
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles:
- schedulerName: default-scheduler
  pluginConfig:
  - {name: NodeResourcesFit, args: {scoringStrategy: {type: MostAllocated}}}
  plugins: {score: {disabled: [{name: PodTopologySpread}]}}
)";
  UseOwnCluster({.scheduler_config = config});
  product().scheduler_config = config;
  Populate();

  EXPECT_EQ(RunFourTimes(), 2);
  EXPECT_EQ(cluster().PerNode("web"), (Counts{2, 0, 0}));
  EXPECT_EQ(cluster().PerNode("api"), (Counts{1, 0, 1}));
  ExpectHeld("api", {"NodeCannotBeEmptied"});
}

TEST_F(Consolidation, SaysOnceThatASpreadingSchedulerWouldUndoIt) {
  Populate();

  ExpectNoMoves();
  const Outcome plan = product().Call({"plan"});
  EXPECT_THAT(plan.out + plan.err, testing::HasSubstr("HighNodeUtilization packs pods"));
  const std::string said = plan.out + plan.err;
  EXPECT_EQ(said.find("packs pods"), said.rfind("packs pods")) << said;
}

}  // namespace
}  // namespace rebalancer::e2e
