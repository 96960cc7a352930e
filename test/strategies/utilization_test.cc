#include <gmock/gmock.h>

#include "support/planning.h"

namespace rebalancer::test {
namespace {

using testing::SizeIs;

class Relief : public testing::Test, public Planning {
 protected:
  Relief() { AddNodes(2); }

  void Between20And50(const std::string& more = "", const std::string& resource = "cpu") {
    settings.profiles[0].strategies.clear();
    Enable("LowNodeUtilization", "{thresholds: {" + resource + ": 20}, targetThresholds: {" +
                                     resource + ": 50}, " + more + "}");
  }
};

TEST_F(Relief, StopsAtTheTarget) {
  Place(App("web").Requests("1"), {7, 0});
  Between20And50();
  EXPECT_EQ(Rebalance(), 3);
  EXPECT_EQ(PerNode("web"), (Layout{4, 3}));
  EXPECT_EQ(Rebalance(), 0);
}

TEST_F(Relief, DoesNotOverloadTheReceiver) {
  Place(App("web").Requests("3500m"), {2, 0});
  Occupy("n2", "1");
  Between20And50();
  EXPECT_EQ(Fate("web"), "NoGain");
}

TEST_F(Relief, NeedsMoreUnderusedNodesThanNumberOfNodes) {
  Place(App("web").Requests("1"), {5, 0});
  Between20And50("numberOfNodes: 1");
  EXPECT_EQ(Fate("web"), "");
  AddNodes(1);
  EXPECT_EQ(Fate("web"), "Moves");
  node("n3").unschedulable = true;
  EXPECT_EQ(Fate("web"), "");
}

TEST_F(Relief, TakesTheLowestPriorityAmongThePodsThatHelp) {
  Place(App("high").Requests("1").Priority(10), {3, 0});
  Place(App("low").Requests("1").Priority(1), {2, 0});
  Place(App("idle").Requests("0"), {2, 0});
  Between20And50();
  EXPECT_EQ(Moves(), Strings{"low-0 to n2"});
}

TEST_F(Relief, HonoursItsLimitAndNamespaces) {
  Place(App("web").Requests("1"), {7, 0});
  Between20And50("evictionLimits: {node: 2}");
  EXPECT_THAT(Moves(), SizeIs(2));
  Between20And50("evictableNamespaces: {exclude: [default]}");
  EXPECT_EQ(Fate("web"), "");
}

TEST_F(Relief, DoesNotCountAPodThatIsLeaving) {
  Place(App("web").Requests("1"), {4, 0});
  Occupy("n1", "2");
  Between20And50();
  EXPECT_EQ(Fate("web"), "Moves");
  pods.back().metadata.deletion_timestamp = kNow;
  EXPECT_EQ(Fate("web"), "");
}

TEST_F(Relief, DeviationsAreFromTheMean) {
  Place(App("web").Requests("400m"), {6, 0});  // 30% and 0%.
  Enable("LowNodeUtilization",
         "{thresholds: {cpu: 10}, targetThresholds: {cpu: 6}, useDeviationThresholds: true}");
  EXPECT_EQ(Rebalance(), 2);
  EXPECT_EQ(Rebalance(), 0);
}

TEST_F(Relief, KubernetesMetricsOverruleRequests) {
  AddNodes(1);
  Place(App("web"), {4, 0, 0});
  Between20And50("metricsUtilization: {source: KubernetesMetrics}");
  EXPECT_EQ(Fate("web"), "");

  node("n3").unschedulable = true;  // And not measured.
  circumstances.usage.nodes = {{"n1", {.cpu = 6000}}, {"n2", {.cpu = 500}}};
  for (const char* name : {"default/web-1", "default/web-2", "default/web-3"})
    circumstances.usage.pods[name] = {.cpu = 1500};
  EXPECT_EQ(Moves(), (Strings{"web-1 to n2", "web-2 to n2"}));

  node("n3").unschedulable = false;
  EXPECT_EQ(Fate("web"), "Uncertain");
}

TEST_F(Relief, TakesTheBusiestReplicaThatTheReceiverCanBear) {
  Place(App("web"), {3, 0});
  Between20And50("metricsUtilization: {source: KubernetesMetrics}");
  circumstances.usage.nodes = {{"n1", {.cpu = 5000}}, {"n2", {.cpu = 1000}}};
  circumstances.usage.pods = {{"default/web-0", {.cpu = 10}},
                              {"default/web-1", {.cpu = 3500}},
                              {"default/web-2", {.cpu = 1200}}};
  EXPECT_EQ(Moves(), Strings{"web-2 to n2"});
}

TEST_F(Relief, TheEstimateOutlastsARebuild) {
  Place(App("web"), {2, 0});
  Place(App("api"), {2, 0});
  Between20And50("metricsUtilization: {metricsServer: true}");
  circumstances.usage.nodes = {{"n1", {.cpu = 5000}}, {"n2", {}}};
  for (const api::Pod& each : pods)
    circumstances.usage.pods["default/" + each.metadata.name] = {.cpu = 1200};
  const auto store = Stored();
  cluster::Cluster before(*store);
  planner::Planner planner(settings, circumstances);
  planner.Attach(before);
  planner.BeginPass();
  ASSERT_TRUE(planner.Next());

  api::Node first = nodes[0];  // It renumbers the others.
  first.metadata.name = "a";
  first.unschedulable = true;
  nodes.push_back(first);
  const auto next_store = Stored();
  cluster::Cluster after(*next_store);
  planner.Attach(after);
  planner.BeginPass();
  EXPECT_FALSE(planner.HasWork());
}

TEST_F(Relief, AWithdrawnMoveLeavesTheEstimateAndTheCountOfItsNodeAsTheyWere) {
  Place(App("web"), {2, 0});
  Place(App("api"), {2, 0});
  circumstances.usage.samples["load"] = {{"n1", 0.55}, {"n2", 0.1}};
  Between20And50("metricsUtilization: {source: Prometheus, prometheus: {query: load}}",
                 "MetricResource");
  const auto store = Stored();
  cluster::Cluster cluster(*store);
  planner::Planner planner(settings, circumstances);
  planner.Attach(cluster);
  planner.BeginPass();
  const planner::Command refused = planner.Next().value();
  planner.Report(refused.id, {planner::Progress::kWithdrawn,
                              planner::Hold{planner::HoldReason::kEvictionRefused}});

  const planner::Plan rest = planner.PlanAll();
  ASSERT_EQ(rest.moves.size(), 1);
  EXPECT_NE(rest.moves[0].workload, refused.steps[0].move.workload);
}

TEST_F(Relief, PrometheusMovesOnePodANodeByDefault) {
  const std::string source = "metricsUtilization: {source: Prometheus, prometheus: {query: load}}";
  Place(App("web"), {8, 0});
  circumstances.usage.samples["load"] = {{"n1", 0.9}, {"n2", 0.2}};
  Between20And50(source, "MetricResource");
  EXPECT_EQ(Moves(), Strings{"web-0 to n2"});
  Between20And50(source + ", evictionLimits: {node: 2}", "MetricResource");
  EXPECT_THAT(Moves(), SizeIs(2));
  circumstances.usage.samples["load"].erase("n2");
  EXPECT_EQ(Fate("web"), "");
}

class Packing : public testing::Test, public Planning {
 protected:
  Packing() {
    AddNodes(2);
    MakeSchedulerPack();
    protections().min_replicas = 1;
    Place(App("a").Requests("500m", "2Gi"), {0, 1});
    Place(App("b").Requests("500m", "2Gi"), {0, 1});
    Place(App("resident", "Pod").Requests("4", "16Gi"), {1, 0});
  }

  void Below20(const std::string& more = "") {
    Enable("HighNodeUtilization", "{thresholds: {cpu: 20}, " + more + "}");
  }
};

TEST_F(Packing, EmptiesANodeButForItsDaemons) {
  Place(App("agent", "DaemonSet"), {1, 1});
  Below20();
  EXPECT_EQ(Moves(), (Strings{"a-0 to n1", "b-0 to n1"}));
}

TEST_F(Packing, TheOpinionOnAPodIsThatOfThePlan) {
  Below20();
  const auto store = Stored();
  const auto opinion = [&] {
    cluster::Cluster cluster(*store);
    planner::Planner planner(settings, circumstances);
    planner.Attach(cluster);
    return planner.OpinionOn(*cluster.FindPod(*store->FindPod("default", "a-0")));
  };
  EXPECT_TRUE(opinion().move);
  settings.limits.total = 1;
  EXPECT_FALSE(opinion().move);
  EXPECT_EQ(opinion().hold.value().reason, planner::HoldReason::kNodeCannotBeEmptied);
}

TEST_F(Packing, DoesNotStartOnANodeThatItCannotEmpty) {
  Below20();
  const auto held_for = [](const char* reason) {
    return std::map<std::string, std::string>{{"a-0", "NodeCannotBeEmptied"}, {"b-0", reason}};
  };
  settings.limits.total = 1;
  EXPECT_EQ(Held(), held_for("LimitReached"));
  settings.limits = {};
  Occupy("n1", "3200m");
  EXPECT_EQ(Held(), held_for("WouldComeBack"));
  EXPECT_EQ(Moves(), Strings{});
}

TEST_F(Packing, HoldsUnderASchedulerThatSpreads) {
  settings.scheduler = {};
  Below20();
  EXPECT_EQ(Fate("a"), "WouldComeBack");
}

TEST_F(Packing, LeavesNumberOfNodesAlone) {
  Below20("numberOfNodes: 1");
  EXPECT_EQ(Fate("a"), "");
}

TEST_F(Packing, AnExcludedNamespaceKeepsItsNode) {
  Place(App("dns").In("kube-system"), {0, 1});
  Below20("evictableNamespaces: {exclude: [kube-system]}");
  EXPECT_EQ(Fate("a"), "NodeCannotBeEmptied");
}

TEST_F(Packing, CanFreeJustTheThresholdingResource) {
  for (api::Node& each : nodes) Set(each.allocatable, "example.com/gpu", "8");
  Place(App("trainer", "Pod").Request("example.com/gpu", "4"), {1, 0});
  Place(App("model").Request("example.com/gpu", "1"), {0, 1});
  Enable("HighNodeUtilization",
         "{thresholds: {example.com/gpu: 20}, evictionModes: [OnlyThresholdingResources]}");
  EXPECT_EQ(Moves(), Strings{"model-0 to n1"});
}

TEST_F(Packing, DoesNotOverloadWhatReliefWouldUnload) {
  Below20();
  Enable("LowNodeUtilization", "{thresholds: {cpu: 20}, targetThresholds: {cpu: 60}}");
  EXPECT_EQ(Moves(), Strings{});
  EXPECT_EQ(Fate("a"), "NodeCannotBeEmptied");
}

TEST(MissingResource, ANodeWithoutItIsNotIdle) {
  Planning world;
  world.AddNodes(2);
  Set(world.node("n2").allocatable, "example.com/gpu", "10");
  world.Place(App("web").Requests("1"), {3, 0});
  world.Place(App("train").Request("example.com/gpu", "3"), {0, 2});
  world.MakeSchedulerPack();
  world.Occupy("n2", "4");
  world.Enable("HighNodeUtilization", "{thresholds: {example.com/gpu: 40}}");
  EXPECT_EQ(world.Fate("web"), "");

  world.settings.profiles[0].strategies.clear();
  world.Enable("LowNodeUtilization",
               "{thresholds: {example.com/gpu: 20}, targetThresholds: {example.com/gpu: 50}}");
  EXPECT_EQ(world.Fate("train"), "");
}

}  // namespace
}  // namespace rebalancer::test
