#include <algorithm>

#include <fmt/format.h>

#include "laptop/offline.h"
#include "rebalancer/document/document.h"

namespace rebalancer::e2e {
namespace {

Json AsJson(const document::Value& value) {
  Json json;
  switch (value.type()) {
    case document::Type::kMap:
      json = Json::object();
      for (const auto& [key, member] : value.Entries()) json[key] = AsJson(member);
      return json;
    case document::Type::kList:
      json = Json::array();
      for (const document::Value& item : value.Items()) json.push_back(AsJson(item));
      return json;
    case document::Type::kString:
      return *value.String();
    default:
      return Json::parse(*value.ScalarText());
  }
}

TEST(Plan, TheDemoShowsMovesWithAndWithoutABudgetAndSeveralHolds) {
  const Outcome outcome = Product().Call({"plan", "--snapshot", Demo()});

  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_EQ(outcome.err, "");
  for (const char* line : {
           "prod-eu: 11 nodes in 3 zones, 49 pods. Scheduler: default profile .assumed.",
           "MOVE +ZONES a/b/c +HOW",
           "shop/orders +4/5/0 -> 3/3/3 +3 moves, one at a time .budget allows 1.",
           "shop/checkout +3/3/0 -> 2/2/2 +2 moves; no PodDisruptionBudget",
           "shop/gateway +nodes 2/1/1/1/1 -> 1/1/1/1/1/1 +1 move",
           "shop/orders-[a-z0-9-]+ +node-b4 +node-c[^\n]+the spread over zones",
           "LEFT ALONE +WHY +TO UNBLOCK",
           "shop/search +no node in zone eu-west-1c has 4 CPU free +add room in zone eu-west-1c",
           "pg-1, pg-2, pg-3",
       }) {
    EXPECT_THAT(outcome.out, ContainsRegex(line));
  }
  const Json plan = JsonOf({"plan"});
  EXPECT_THAT(HeldReasons(plan, "pg"), ElementsAre("UnknownOwner"));
  EXPECT_THAT(HeldReasons(plan, "payments"), ElementsAre("BudgetForbids"));
  EXPECT_THAT(HeldReasons(plan, "thumbnails"), ElementsAre("Protected"));
}

TEST(Plan, JsonDescribesEachMoveAndHold) {
  const Json plan = JsonOf({"plan"});

  const Json move = Where(plan["moves"], "pod", "shop/orders").at(0);
  EXPECT_EQ(move["strategy"], "RemoveZoneImbalance");
  EXPECT_EQ(move["from"], "node-b4");
  EXPECT_THAT(move["to"].get<std::vector<std::string>>(), testing::Each(HasSubstr("node-c")));
  EXPECT_EQ(move["confidence"], 1);
  EXPECT_EQ(move["method"], "Evict");
  EXPECT_EQ(move["budget"], (Json{{"name", "shop/orders"}, {"allows", 1}}));
  EXPECT_FALSE(move.contains("landed"));
  for (const Json& held : plan["held"]) {
    for (const char* key : {"/pod", "/workload", "/strategy", "/reason", "/detail", "/remedy"})
      EXPECT_NE(Field(held, key), "") << held;
  }
}

TEST(Plan, YamlSaysWhatJsonSays) {
  const auto yaml = document::Document::Parse(OutputOf({"plan", "-o", "yaml"}), "plan");

  ASSERT_TRUE(yaml.ok()) << yaml.status();
  EXPECT_EQ(AsJson(yaml->Root()), JsonOf({"plan"}));
}

TEST(Plan, CountsWhatOneFailureWouldTakeDown) {
  const Json summary = JsonOf({"plan"})["summary"];

  // cart, pg and payments; only cart can move.
  EXPECT_EQ(summary["before"]["workloadsInOneZone"], 3);
  EXPECT_EQ(summary["after"]["workloadsInOneZone"], 2);
  EXPECT_EQ(summary["after"]["workloadsOnOneNode"], 1);
  EXPECT_THAT(
      OutputOf({"plan"}),
      ContainsRegex("GOES DOWN WITH\nshop/payments +0/2/0 +one node\ndata/pg +3/0/0 +one zone"));
}

TEST(Plan, NamesZonesWithoutRoomOrNodes) {
  const std::string snapshot = EditedDemo([](Json& items) {
    items.push_back(Json::parse(R"({"apiVersion": "v1", "kind": "PersistentVolume",
      "metadata": {"name": "old"}, "spec": {"nodeAffinity": {"required": {"nodeSelectorTerms": [
        {"matchExpressions": [{"key": "topology.kubernetes.io/zone", "operator": "In",
                               "values": ["eu-west-1d"]}]}]}}}})"));
  });

  const std::string table = OutputOf({"plan"}, snapshot);

  EXPECT_THAT(table, HasSubstr("Zone eu-west-1c has no room for shop/search."));
  EXPECT_THAT(table, HasSubstr("Zone eu-west-1d has no node that takes pods."));
  EXPECT_THAT(table, HasSubstr("minDomains: 4"));
}

TEST(Plan, AFocusNarrowsWhatMovesButNotWhatIsCounted) {
  const Json cart = JsonOf({"plan", "-n", "shop", "-l", "app in (cart,pg)"});
  const Json data = JsonOf({"plan", "-n=data"});

  EXPECT_EQ(cart["moves"].size(), 2);
  EXPECT_EQ(Where(cart["moves"], "pod", "shop/cart"), cart["moves"]);
  EXPECT_EQ(cart["workloads"].size(), 1);
  EXPECT_THAT(cart["held"], IsEmpty());
  EXPECT_EQ(cart["summary"]["pods"], 49);
  EXPECT_THAT(data["moves"], IsEmpty());
  EXPECT_EQ(data["held"].size(), 3);
  EXPECT_THAT(OutputOf({"plan", "-n", "shpo"}), HasSubstr("No pod matches"));
}

TEST(Plan, TheDetailedExitCodeTellsMovesFromHolds) {
  const auto exit_code = [](const std::string& name_space) {
    return Product()
        .Call({"plan", "--snapshot", Demo(), "--detailed-exit-code", "-n", name_space})
        .exit_code;
  };

  EXPECT_EQ(exit_code("shop"), 3);
  EXPECT_EQ(exit_code("data"), 4);
  EXPECT_EQ(exit_code("kube-system"), 0);
}

TEST(Plan, ALargeClusterFitsAFewScreensUnlessAllIsAsked) {
  const std::string snapshot = LargeSnapshot();

  const std::string table = OutputOf({"plan"}, snapshot);
  const std::string all = OutputOf({"plan", "--all"}, snapshot);

  EXPECT_LT(std::ranges::count(table, '\n'), 170);
  EXPECT_THAT(table, HasSubstr("Workloads that one node would take down: 300 now, 150 after"));
  EXPECT_THAT(table, ContainsRegex("UnknownOwner +450 +150 "));
  EXPECT_THAT(table, HasSubstr("... and 130 more (--all shows them)"));
  EXPECT_THAT(all, Not(HasSubstr("--all")));
  EXPECT_THAT(all, HasSubstr("w299-0, w299-1, w299-2"));
}

TEST(Plan, ReadsSeveralFilesAndStandardInput) {
  const Json items = Json::parse(ReadFile(Demo()))["items"];
  std::string pods;
  std::string rest;
  for (const Json& item : items) (item["kind"] == "Pod" ? pods : rest) += item.dump() + "\n";

  const Outcome outcome =
      Shell(fmt::format("gzip <{} | $REBALANCER plan --snapshot {} --snapshot -",
                        ScratchFile("pods.json", pods), ScratchFile("rest.json", rest)));

  EXPECT_EQ(outcome.out, OutputOf({"plan"})) << outcome.err;
}

TEST(Plan, NamesThePermissionsThatWouldHelp) {
  const std::string snapshot = EditedDemo([](Json& items) {
    items.back()["forbidden"] = {"StatefulSet", "CSINode"};
  });

  EXPECT_THAT(OutputOf({"plan"}, snapshot), HasSubstr("are granted: statefulsets, csinodes."));
}

TEST(Plan, SaysWhatADumpLacksAndWhatThatCosts) {
  const std::string dump = EditedDemo([](Json& items) {
    std::erase_if(items.get_ref<Json::array_t&>(), [](const Json& item) {
      return item["kind"] == "PodDisruptionBudget" || item["kind"] == "SnapshotInfo";
    });
  });

  EXPECT_THAT(OutputOf({"plan"}, dump),
              ContainsRegex("no poddisruptionbudgets[^\n]*moves that a budget forbids"));
  EXPECT_THAT(OutputOf({"plan"}), Not(HasSubstr("The snapshot has no")));
}

}  // namespace
}  // namespace rebalancer::e2e
