#include <fmt/format.h>

#include "harness/fixture.h"

namespace rebalancer::e2e {
namespace {

class Affinity : public ClusterTest {
 protected:
  void EnablePreferredNodeAffinity() {
    product().policy =
        Policy({{"RemovePodsViolatingNodeAffinity",
                 "{nodeAffinityType: [preferredDuringSchedulingIgnoredDuringExecution]}"}});
  }
};

TEST_F(Affinity, FillsThePreferredNodeAndStops) {
  cluster().Add(Node("on-demand").Label("capacity", "ON_DEMAND"));
  cluster().Add(Node("spot").Label("capacity", "SPOT"));
  cluster().Occupy("spot", "7900m");
  cluster().Place(Deployment("web").PreferNodes(100, "capacity", "In", "SPOT"), {4, 0});
  EnablePreferredNodeAffinity();

  EXPECT_EQ(RunFourTimes(), 1);
  EXPECT_EQ(cluster().PerNode("web"), (Counts{3, 1}));
}

TEST_F(Affinity, DoesNotTradeADeclaredPreferenceForBalance) {
  cluster().Add(Node("on-demand").Label("capacity", "ON_DEMAND"));
  for (const char* name : {"spot-1", "spot-2", "spot-3"}) {
    cluster().Add(Node(name).Label("capacity", "SPOT"));
  }
  cluster().Occupy("on-demand", "7800m");
  cluster().Place(Deployment("web").PreferNodes(1, "capacity", "NotIn", "SPOT"), {2, 0, 0, 0});

  ExpectHeld("web", {"WouldBreakRule"});
  EXPECT_EQ(cluster().PerNode("web"), (Counts{2, 0, 0, 0}));
}

TEST_F(Affinity, DoesNotTakeACacheFromThePodThatRequiresIt) {
  cluster().AddNodes(2, "a");
  cluster().AddNodes(2, "b");
  cluster().Place(Deployment("cache"), {1, 1});
  cluster().Place(Deployment("reader").RequireBeside("cache"), {1, 1});

  // The reader's required affinity also scores, and draws the replacement back.
  ExpectHeld("cache", {"WouldComeBack"});
  EXPECT_EQ(cluster().PerNode("cache"), (Counts{1, 1, 0, 0}));
  EXPECT_EQ(cluster().PerNode("reader"), (Counts{1, 1, 0, 0}));
}

TEST_F(Affinity, DoesNotBetOnOneNodeInAThousandBeingSampled) {
  cluster().PlaceOn(Deployment("web").PreferNodes(100, kHostKey, "In", "n777"), {"n1", "n2"});
  std::vector<Json> nodes;
  for (int i = 1; i <= 1000; ++i) nodes.push_back(Node(fmt::format("n{}", i)).json());
  cluster().etcd().Put(nodes);
  WaitUntil("the API server's cache has every node", [&] {
    return cluster().api().List("/api/v1/nodes", {{"resourceVersion", "0"}}).size() == nodes.size();
  });
  EnablePreferredNodeAffinity();

  const Json plan = product().Plan();

  EXPECT_TRUE(plan.at("moves").empty()) << plan.dump(2);
  EXPECT_THAT(HeldReasons(plan, "web"), testing::ElementsAre("Uncertain"));
}

}  // namespace
}  // namespace rebalancer::e2e
