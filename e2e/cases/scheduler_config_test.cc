#include "harness/fixture.h"
#include "harness/scheduler_configs.h"

namespace rebalancer::e2e {
namespace {

using SchedulerConfig = ClusterTest;

TEST_F(SchedulerConfig, ObeysADefaultHardSpreadRule) {
  const std::string config = kHardHostSpreadConfig;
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
  UseOwnCluster({.scheduler_config = kPackingConfig});
  cluster().AddNodes(3);
  cluster().Occupy("n1", "6", "24Gi");
  cluster().Place(Deployment("web"), {3, 0, 0});

  EXPECT_EQ(RunFourTimes(), 1);
  EXPECT_EQ(cluster().PerNode("web"), (Counts{3, 0, 0}));
  ExpectHeld("web", {"BackedOff"});
}

}  // namespace
}  // namespace rebalancer::e2e
