#include <gmock/gmock.h>

#include "support/planning.h"

namespace rebalancer::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

class Consolidation : public testing::Test, public Planning {
 protected:
  Consolidation() {
    settings.steer = true;
    protections().min_replicas = 1;
  }

  void Consolidate(const std::string& args = "{}") {
    std::erase_if(settings.profiles[0].strategies, [](const auto& one) { return one.packs(); });
    Enable("ConsolidateNodes", args);
  }

  // A workload of one replica on each node.
  void PlaceSingles(const Strings& cpus) {
    for (size_t i = 0; i < cpus.size(); ++i) {
      Layout layout(i + 1);
      layout[i] = 1;
      Place(App("app" + std::to_string(i + 1)).Requests(cpus[i]), layout);
    }
  }

  Strings Freed() const {
    Strings names;
    for (const auto& [name, verdict] : Plan().packing.nodes) {
      if (verdict.moves > 0) names.push_back(name);
    }
    return names;
  }

  std::string WhyItStays(const std::string& node) const {
    return Plan().packing.nodes.at(node).hold.value().detail;
  }
};

TEST_F(Consolidation, GathersPodsOnTheFullestNodeAndMovesNoneTwice) {
  AddNodes(3);
  PlaceSingles({"1", "3", "2"});
  Consolidate();
  EXPECT_THAT(Moves(), UnorderedElementsAre("app1-0 to n2", "app3-0 to n2"));
}

TEST_F(Consolidation, FillsTheNodesThatMustStayFirst) {
  AddNodes(3);
  PlaceSingles({"1", "6"});
  Occupy("n3", "2");
  Consolidate();
  EXPECT_THAT(Moves(), ElementsAre("app1-0 to n3"));
  EXPECT_THAT(WhyItStays("n3"), HasSubstr("no owner"));
  EXPECT_EQ(Plan().packing.nodes.at("n3").kept_by.size(), 1);
}

TEST_F(Consolidation, KeepsReceiversWithinTheirTargets) {
  AddNodes(2);
  PlaceSingles({"4", "3300m"});
  Consolidate();
  EXPECT_THAT(Freed(), IsEmpty());
  Consolidate("{targetThresholds: {cpu: 95}}");
  EXPECT_THAT(Freed(), ElementsAre("n2"));
  Enable("LowNodeUtilization", "{thresholds: {cpu: 10}, targetThresholds: {cpu: 80}}");
  EXPECT_THAT(Freed(), IsEmpty());
}

TEST_F(Consolidation, FreesTheMostCapacityOrTheHighestPrice) {
  AddNodes(2);
  PlaceSingles({"1", "1"});
  Set(node("n2").allocatable, "cpu", "16");
  Label("n1", "price", "0.9");
  Label("n2", "price", "0.3");
  Consolidate();
  EXPECT_THAT(Freed(), ElementsAre("n2"));
  Consolidate("{priceLabel: price}");
  EXPECT_THAT(Freed(), ElementsAre("n1"));
  EXPECT_EQ(Plan().packing.nodes.at("n1").price, 0.9);
}

TEST_F(Consolidation, KeepsToItsArgumentsAndToTheLimits) {
  AddNodes(4);
  PlaceSingles({"100m", "200m", "300m", "400m"});
  Place(App("extra"), {1});
  Label("n4", "pool", "spot");
  for (const auto& [args, freed] : {std::pair("{nodeSelector: pool=spot}", Strings{"n4"}),
                                    {"{minNodes: 2}", {"n2", "n3"}},
                                    {"{maxNodesPerRun: 1}", {"n2"}}}) {
    Consolidate(args);
    EXPECT_EQ(Freed(), freed) << args;
  }
  Consolidate("{nodeSelector: 'kubernetes.io/hostname=n1'}");
  for (const planner::Limits& limits :
       {planner::Limits{.per_node = 1}, {.per_namespace = 1}, {.total = 1}}) {
    settings.limits = limits;
    EXPECT_THAT(Moves(), IsEmpty());
    EXPECT_THAT(WhyItStays("n1"), HasSubstr("limit of 1"));
  }
}

TEST_F(Consolidation, HonoursAutoscalersAnnotations) {
  AddNodes(3);
  PlaceSingles({"1", "1", "1"});
  Set(node("n1").metadata.annotations, "cluster-autoscaler.kubernetes.io/scale-down-disabled",
      "true");
  Set(node("n2").metadata.annotations, "karpenter.sh/do-not-disrupt", "true");
  Consolidate();
  EXPECT_THAT(Freed(), ElementsAre("n3"));
}

TEST_F(Consolidation, LeavesEachZoneANodeAndEachWorkloadItsSpread) {
  AddNodes(2, "a");
  AddNodes(1, "b");
  PlaceSingles({"1", "1", "1"});
  Consolidate();
  EXPECT_THAT(WhyItStays("n3"), HasSubstr("last node of its zone"));
  AddNodes(1, "b");
  Occupy("n4", "7");
  Place(App("web").Requests("1"), {1, 0, 1});
  EXPECT_THAT(WhyItStays("n3"), HasSubstr("do not all fit"));
}

TEST_F(Consolidation, DoublesReplicasUpToAnEvenShareButNeverOnOneNode) {
  AddNodes(4);
  Place(App("web").ApartFrom(100, "web").SoftSpread(kHost), {1, 1, 1, 1});
  Consolidate();
  for (const char* other : {"RemoveDuplicates", "RemovePodsViolatingInterPodAntiAffinity"})
    Enable(other);
  Enable("RemovePodsViolatingTopologySpreadConstraint", "{constraints: [ScheduleAnyway]}");
  Enable("LowNodeUtilization", "{thresholds: {pods: 0.5}, targetThresholds: {pods: 2}}");
  EXPECT_EQ(Rebalance(), 2);
  EXPECT_THAT(PerNode("web"), UnorderedElementsAre(0, 0, 2, 2));
  EXPECT_THAT(Moves(), IsEmpty());
}

TEST_F(Consolidation, LetsZonesBeRepairedOntoEmptyNodes) {
  AddNodes(2, "a");
  AddNodes(3, "b");
  for (const char* name : {"web", "api"}) Place(App(name), {1, 1});
  Consolidate();
  Enable("RemoveZoneImbalance");
  Rebalance();
  for (const char* name : {"web", "api"}) EXPECT_THAT(Layout(PerNode(name)).at(2), 1);
}

TEST_F(Consolidation, WithoutSteeringOnlyShowsWhatItWouldDo) {
  AddNodes(2);
  PlaceSingles({"1", "2"});
  Consolidate();
  settings.steer = false;
  EXPECT_THAT(Moves(), IsEmpty());
  EXPECT_THAT(Freed(), ElementsAre("n1"));
  EXPECT_EQ(Plan().packing.would_move.value().size(), 1);
}

}  // namespace
}  // namespace rebalancer::test
