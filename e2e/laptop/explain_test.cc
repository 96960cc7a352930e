#include "laptop/offline.h"

namespace rebalancer::e2e {
namespace {

TEST(Explain, ScoresEveryNodeForTheReplacement) {
  const Json explanation = JsonOf({"explain", "pod", DemoPod("cart")});

  EXPECT_EQ(explanation["verdict"], "Move");
  EXPECT_EQ(explanation["timing"], "VictimTerminating");
  ASSERT_EQ(explanation["nodes"].size(), 11);
  EXPECT_EQ(explanation["nodes"][0]["name"], explanation["move"]["to"][0]);
  double chances = 0;
  for (const Json& node : explanation["nodes"]) {
    int total = 0;
    for (const Json& score : node["scores"]) total += score.get<int>();
    EXPECT_EQ(node["total"], total);
    EXPECT_EQ(node["scores"]["TaintToleration"], 300);
    chances += node["chance"].get<double>();
  }
  EXPECT_NEAR(chances, 1, 1e-6);
}

TEST(Explain, GivesTheVerdictFirstAndGroupsRejectedNodes) {
  const std::string table = OutputOf({"explain", "pod", DemoPod("search")});

  EXPECT_THAT(table, testing::StartsWith(DemoPod("search") + " on node-a1 stays: no node in zone"));
  EXPECT_THAT(table, ContainsRegex("NODE +ZONE +CHANCE +TOTAL +TaintToleration"));
  EXPECT_THAT(table,
              ContainsRegex("lacks 4 CPU +9 +node-a1, node-a2, node-a4, node-b1 and 5 more"));
}

TEST(Explain, CoversAPodThatNoStrategyProposes) {
  const std::string pod = DemoPod("log-agent");

  const Json explanation =
      JsonOf({"explain", "po", pod.substr(pod.find('/') + 1), "-nkube-system"});

  EXPECT_EQ(explanation["verdict"], "NotProposed");
  EXPECT_EQ(explanation["nodes"].size(), 11);
}

TEST(Explain, JudgesAPendingPodItself) {
  const std::string snapshot = EditedDemo([](Json& items) {
    items.push_back(Json::parse(R"({"apiVersion": "v1", "kind": "Pod",
      "metadata": {"namespace": "shop", "name": "new", "uid": "new"},
      "spec": {"schedulerName": "default-scheduler", "containers": [{"name": "main"}],
               "nodeSelector": {"kubernetes.io/hostname": "node-b2"}}})"));
  });

  const Json explanation = JsonOf({"explain", "pod", "shop/new"}, snapshot);

  EXPECT_EQ(explanation["verdict"], "Pending");
  EXPECT_EQ(explanation["nodes"][0]["name"], "node-b2");
  EXPECT_EQ(explanation["nodes"][0]["chance"], 1);
  EXPECT_EQ(explanation["nodes"][1]["feasible"], false);
  EXPECT_EQ(explanation["nodes"][1]["reasons"].size(), 1);
}

TEST(Explain, SaysWhenItCannotTell) {
  const std::string snapshot = EditedDemo([](Json& items) {
    for (Json& item : items) {
      if (item["kind"] == "Pod") item["spec"]["schedulerName"] = "volcano";
    }
  });

  const Json explanation = JsonOf({"explain", "pod", DemoPod("cart")}, snapshot);

  EXPECT_EQ(explanation["hold"]["reason"], "CannotTell");
  EXPECT_THAT(explanation["nodes"], IsEmpty());
}

TEST(Explain, ADeploymentGetsItsPartOfThePlan) {
  const Json explanation = JsonOf({"explain", "deployment", "shop/orders"});

  EXPECT_EQ(explanation["moves"], Where(JsonOf({"plan"})["moves"], "pod", "shop/orders"));
  EXPECT_EQ(explanation["pods"].size(), 9);
  EXPECT_EQ(Where(explanation["pods"], "verdict", "Move").size(), 3);
  EXPECT_THAT(OutputOf({"explain", "deploy", "shop/orders"}), Not(HasSubstr("shop/cart")));
}

TEST(Explain, AStatefulSetIsToldFromADeploymentOfItsName) {
  const std::string snapshot = EditedDemo([](Json& items) {
    for (Json& item : items) {
      if (Field(item, "/metadata/labels/app") != "pg") continue;
      item["metadata"]["ownerReferences"][0].update(
          {{"apiVersion", "apps/v1"}, {"kind", "StatefulSet"}});
    }
  });

  EXPECT_EQ(JsonOf({"explain", "statefulset", "data/pg"}, snapshot)["pods"].size(), 3);
  const Outcome other =
      Product().Call({"explain", "deployment", "data/pg", "--snapshot", snapshot});
  EXPECT_EQ(other.exit_code, 1);
  EXPECT_EQ(other.err, "error: no pod belongs to a Deployment data/pg\n");
}

}  // namespace
}  // namespace rebalancer::e2e
