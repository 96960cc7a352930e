#include "harness/fixture.h"

namespace rebalancer::e2e {
namespace {

class Taints : public ClusterTest {
 protected:
  void SetUp() override { product().policy = Policy({{"RemovePodsViolatingNodeTaints"}}); }
};

TEST_F(Taints, DrainsOnlyAsManyAsThereIsRoomFor) {
  for (const char* name : {"old-1", "old-2", "old-3"}) cluster().Add(Node(name).Cordoned());
  cluster().Add(Node("open"));
  cluster().Occupy("open", "7800m");
  cluster().Place(Deployment("web"), {2, 2, 2, 0});

  EXPECT_EQ(RunFourTimes(), 2);
  EXPECT_EQ(cluster().PerNode("web").back(), 2);
}

TEST_F(Taints, LeavesATaintedZoneThatTheSpreadRuleNoLongerCounts) {
  for (const char* zone : {"a", "b", "c"}) cluster().AddNodes(1, zone);
  cluster().Place(
      Deployment("web").HardSpread(kZoneKey, {{"maxSkew", 2}, {"nodeTaintsPolicy", "Honor"}}),
      {1, 1, 1});
  cluster().Update(Node("n3").Zone("c").Taint("maintenance"));

  EXPECT_EQ(RunFourTimes(), 1);
  EXPECT_THAT(cluster().PerNode("web"), testing::AnyOf(Counts{2, 1, 0}, Counts{1, 2, 0}));
}

}  // namespace
}  // namespace rebalancer::e2e
