#include <gmock/gmock.h>

#include "support/planning.h"

namespace rebalancer::test {
namespace {

class Placement : public testing::Test, public Planning {
 protected:
  Placement() { AddNodes(3); }

  void Only(const std::string& strategy, const std::string& args = "{}") {
    settings.profiles[0].strategies.clear();
    Enable("RemovePodsViolating" + strategy, args);
  }
  void OnlyNodeAffinity(const std::string& type) {
    Only("NodeAffinity",
         "{nodeAffinityType: [" + type + "DuringSchedulingIgnoredDuringExecution]}");
  }
};

TEST_F(Placement, TaintsAreChosenByKeyOrByKeyAndValue) {
  Taint("n1", "team", "red");
  Taint("n2", "team", "blue");
  Place(App("web"), {1, 1, 0});
  Place(App("agent").Tolerate("team"), {1, 1, 0});
  const std::map<std::string, Strings> expected = {{"{}", {"web-0", "web-1"}},
                                                   {"{includedTaints: [team=red]}", {"web-0"}},
                                                   {"{excludedTaints: [team=red]}", {"web-1"}},
                                                   {"{excludedTaints: [team]}", {}},
                                                   {"{includedTaints: []}", {}}};
  for (const auto& [args, victims] : expected) {
    Only("NodeTaints", args);
    EXPECT_EQ(Victims(), victims) << args;
  }
}

TEST_F(Placement, ASoftTaintCountsOnlyWhereACleanerNodeExists) {
  Place(App("web"), {1, 1, 0});
  Taint("n1", "old", "", api::TaintEffect::kPreferNoSchedule);
  Only("NodeTaints");
  EXPECT_EQ(Fate("web"), "");
  Only("NodeTaints", "{includePreferNoSchedule: true}");
  EXPECT_EQ(Moves(), Strings{"web-0 to n3"});
  for (const char* name : {"n2", "n3"}) Taint(name, "old", "", api::TaintEffect::kPreferNoSchedule);
  EXPECT_EQ(Fate("web"), "");
}

TEST_F(Placement, AllowPendingEvictsOnePodThatFitsNowhere) {
  for (const char* name : {"n1", "n2", "n3"}) Taint(name, "old");
  Place(App("web"), {1, 1, 0});
  Place(App("api"), {1, 1, 0});
  Only("NodeTaints");
  EXPECT_EQ(Fate("web"), "WouldStayPending");
  Only("NodeTaints", "{allowPending: true}");
  EXPECT_EQ(Moves(), Strings{"api-0"});
  EXPECT_EQ(Fate("web"), "WouldStayPending");
}

TEST_F(Placement, RequiredNodeAffinityMovesALastReplicaByConsent) {
  protections().min_replicas = 1;
  Place(App("web").Nodes(0, "disk", "ssd"), {1, 0, 0});
  Place(App("selected").OnlyOn("disk", "ssd"), {1, 0, 0});
  OnlyNodeAffinity("required");
  EXPECT_EQ(Fate("web"), "WouldStayPending");
  Label("n3", "disk", "ssd");
  EXPECT_EQ(Moves(), Strings{"web-0 to n3"});
  OnlyNodeAffinity("preferred");
  EXPECT_EQ(Moves(), Strings{});
}

TEST_F(Placement, APreferredNodeThatThePodCannotUseIsNoFault) {
  Label("n3", "disk", "ssd");
  Place(App("web").Nodes(50, "disk", "ssd"), {1, 1, 0});
  OnlyNodeAffinity("preferred");
  EXPECT_EQ(Moves(), (Strings{"web-0 to n3", "web-1 to n3"}));
  Taint("n3", "reserved");
  EXPECT_EQ(Fate("web"), "");
}

TEST_F(Placement, APodFollowsThePodThatItRequires) {
  Place(App("cache"), {0, 1, 0});
  Place(App("web").Beside(0, "cache"), {1, 1, 0});
  Only("InterPodAffinity");
  EXPECT_EQ(Moves(), Strings{"web-0 to n2"});
  Occupy("n2", "7800m");
  EXPECT_EQ(Fate("web"), "WouldStayPending");
}

TEST_F(Placement, AffinityToNobodyOrToAJobIsNoFault) {
  Place(App("batch", "Job"), {0, 1, 0});
  Place(App("web").Beside(0, "absent"), {1, 0, 0});
  Place(App("helper").Beside(0, "batch"), {1, 0, 0});
  Place(App("alone").Beside(0, "alone"), {1, 0, 0});
  Only("InterPodAffinity");
  EXPECT_EQ(Moves(), Strings{});
  EXPECT_THAT(Held(), testing::IsEmpty());
}

TEST_F(Placement, PreferredAffinityCanBeLeftOut) {
  Place(App("cache"), {0, 1, 0});
  Place(App("web").Beside(100, "cache"), {1, 1, 0});
  Only("InterPodAffinity");
  EXPECT_EQ(Moves(), Strings{"web-0 to n2"});
  Only("InterPodAffinity", "{includePreferred: false}");
  EXPECT_EQ(Fate("web"), "");
}

TEST_F(Placement, AntiAffinityMovesWhicheverSideCanMove) {
  Place(App("guard", "Pod").ApartFrom(0, "web"), {1, 0, 0});
  Place(App("web"), {1, 1, 0});
  Only("InterPodAntiAffinity");
  EXPECT_EQ(Moves(), Strings{"web-0 to n3"});
}

TEST_F(Placement, AntiAffinityKeepsToItsNamespaces) {
  Place(App("guard", "Pod").In("shop").ApartFrom(0, "web"), {1, 0, 0});
  Place(App("web"), {1, 1, 0});
  Only("InterPodAntiAffinity");
  EXPECT_EQ(Moves(), Strings{});
  pod("guard-0").spec.affinity.pod_anti_affinity.required[0].namespace_selector.emplace();
  EXPECT_EQ(Moves(), Strings{"web-0 to n3"});
}

TEST_F(Placement, SoftSpreadIsMendedOnRequest) {
  Place(App("web").SoftSpread(kHost), {3, 0, 0});
  Only("TopologySpreadConstraint");
  EXPECT_EQ(Fate("web"), "");
  Only("TopologySpreadConstraint", "{constraints: [ScheduleAnyway]}");
  EXPECT_EQ(Rebalance(), 2);
  EXPECT_EQ(PerNode("web"), (Layout{1, 1, 1}));
}

TEST_F(Placement, OneMoveMendsAZoneAndADuplicate) {
  AddNodes(2, "b");
  Place(App("web"), {1, 2, 0, 1, 0});
  Enable("RemoveZoneImbalance", "{maxSkew: 2}");
  EXPECT_EQ(Fate("web"), "");
  Enable("RemoveZoneImbalance");
  Enable("RemoveDuplicates");
  EXPECT_EQ(Moves(), Strings{"web-1 to n5"});
}

TEST_F(Placement, DuplicatesCountOnlyUsableNodes) {
  Place(App("web"), {2, 2, 0});
  Enable("RemoveDuplicates", "{excludeOwnerKinds: [StatefulSet]}");
  Place(App("db", "StatefulSet"), {3, 0, 0});
  EXPECT_EQ(Moves(), Strings{});
  pods.clear();
  Place(App("web"), {2, 1, 0});
  EXPECT_EQ(Moves(), Strings{"web-0 to n3"});
  node("n3").unschedulable = true;
  EXPECT_EQ(Fate("web"), "");
}

TEST(TransientTaints, MoveNothingUnlessTheyAreNamed) {
  for (const std::string key :
       {"node.cilium.io/agent-not-ready", "ebs.csi.aws.com/agent-not-ready",
        "ToBeDeletedByClusterAutoscaler", "karpenter.sh/disrupted",
        "startup-taint.cluster-autoscaler.kubernetes.io/gpu", "node.kubernetes.io/disk-pressure"}) {
    Planning world;
    world.AddNodes(3);
    world.Place(App("web"), {1, 1, 0});
    world.Taint("n1", key);
    world.Enable("RemovePodsViolatingNodeTaints");
    EXPECT_EQ(world.Fate("web"), "") << key;
    world.Enable("RemovePodsViolatingNodeTaints", "{includedTaints: [" + key + "]}");
    EXPECT_EQ(world.Fate("web"), "Moves") << key;
  }
}

TEST(TransientTaints, LeavingOneDoesNotPayForAWorseSpread) {
  Planning world;
  world.AddNodes(1, "a");
  world.AddNodes(4, "b");
  world.Place(App("web"), {2, 1, 1, 0, 0});
  world.Taint("n1", "node.cilium.io/agent-not-ready");
  world.Enable("RemoveDuplicates");
  world.Enable("RemoveZoneImbalance");
  EXPECT_EQ(world.Fate("web"), "WouldBreakRule");
}

}  // namespace
}  // namespace rebalancer::test
