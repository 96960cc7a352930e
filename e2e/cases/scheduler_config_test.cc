#include "harness/fixture.h"

namespace rebalancer::e2e {
namespace {

using SchedulerConfig = ClusterTest;

TEST_F(SchedulerConfig, ObeysADefaultHardSpreadRule) {
  const std::string config = R"(
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles:
- schedulerName: default-scheduler
  pluginConfig:
  - name: PodTopologySpread
    args:
      defaultingType: List
      defaultConstraints:
      - {maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule}
)";
  UseOwnCluster({.scheduler_config = config});
  product().scheduler_config = config;
  cluster().AddNodes(3);
  cluster().Occupy("n3", "7900m");
  cluster().Place(Deployment("web"), {6, 6, 0});

  EXPECT_EQ(RunFourTimes(), 1);
  EXPECT_THAT(cluster().PerNode("web"), testing::AnyOf(Counts{5, 6, 1}, Counts{6, 5, 1}));
  ExpectHeld("web", {"WouldStayPending"});
}

TEST_F(SchedulerConfig, StopsWhenTheSchedulerPacksUnannounced) {
  UseOwnCluster({.scheduler_config = R"(
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles:
- schedulerName: default-scheduler
  pluginConfig:
  - {name: NodeResourcesFit, args: {scoringStrategy: {type: MostAllocated}}}
)"});
  cluster().AddNodes(3);
  cluster().Occupy("n1", "6", "24Gi");
  cluster().Place(Deployment("web"), {3, 0, 0});

  EXPECT_EQ(RunFourTimes(), 1);
  EXPECT_EQ(cluster().PerNode("web"), (Counts{3, 0, 0}));
  ExpectHeld("web", {"BackedOff"});
}

}  // namespace
}  // namespace rebalancer::e2e
