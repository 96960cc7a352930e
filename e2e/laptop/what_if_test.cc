#include "laptop/offline.h"

namespace rebalancer::e2e {
namespace {

TEST(WhatIf, LosingAZoneLeavesPendingWhatFitsNowhereElse) {
  const Json plan = JsonOf({"plan", "--lose-zone", "eu-west-1a"});

  const Json& aftermath = plan["whatIf"];
  EXPECT_EQ(plan["summary"]["nodes"], 7);
  // The zone's 20 pods besides its DaemonSet's.
  EXPECT_EQ(aftermath["rescheduled"].size() + aftermath["pending"].size(), 20);
  EXPECT_THAT(Where(aftermath["rescheduled"], "to", "node-a"), IsEmpty());
  EXPECT_THAT(aftermath["pending"], Not(IsEmpty()));
  EXPECT_EQ(Where(aftermath["pending"], "pod", "shop/search"), aftermath["pending"]);
  EXPECT_THAT(
      OutputOf({"plan", "--lose-zone=eu-west-1a"}),
      ContainsRegex("^What if: lose zone eu-west-1a .4 nodes..*PENDING.*\nshop/search +[23] "));
}

TEST(WhatIf, NodesAddedInPlaceOfALostZoneTakeItsPods) {
  const Json plan = JsonOf({"plan", "--lose-zone=eu-west-1a", "--add-nodes=node-a1=8"});

  EXPECT_EQ(plan["summary"]["nodes"], 15);
  // Each new node brings its DaemonSet's pod.
  EXPECT_EQ(plan["summary"]["pods"], 49 - 4 + 8);
  EXPECT_THAT(plan["whatIf"]["pending"], IsEmpty());
}

TEST(WhatIf, APodWithoutAnOwnerIsLostWithItsNode) {
  const std::string snapshot = EditedDemo([](Json& items) {
    for (Json& item : items) {
      if (Field(item, "/metadata/name") == "pg-1") item["metadata"].erase("ownerReferences");
    }
  });

  const Json plan = JsonOf({"plan", "--lose-node", "node-a2"}, snapshot);

  EXPECT_EQ(plan["whatIf"]["lost"], Json::parse(R"([{"pod": "data/pg-1"}])"));
  EXPECT_THAT(Where(plan["moves"], "from", "node-a2"), IsEmpty());
}

TEST(WhatIf, NothingMovesToCordonedNodes) {
  const Json plan = JsonOf({"plan", "--cordon=node-c1,node-c2", "--cordon=node-c3"});

  EXPECT_THAT(plan["moves"], Not(IsEmpty()));
  for (const Json& move : plan["moves"]) EXPECT_THAT(move["to"].dump(), Not(HasSubstr("node-c")));
  EXPECT_EQ(Where(plan["shortages"], "zone", "eu-west-1c").at(0)["lacks"], "nodes");
}

TEST(WhatIf, ExplainSeesAddedNodes) {
  const Json explanation = JsonOf({"explain", "pod", DemoPod("search"), "--add-nodes", "node-b1"});

  EXPECT_EQ(explanation["nodes"][0]["name"], "node-b1-new-1");
}

TEST(WhatIf, EveryNodeCanBeLost) {
  const Json plan = JsonOf({"plan", "--lose-zone=eu-west-1a,eu-west-1b,eu-west-1c"});

  EXPECT_EQ(plan["whatIf"]["pending"].size(), 49 - 11);
  EXPECT_THAT(plan["moves"], IsEmpty());
}

}  // namespace
}  // namespace rebalancer::e2e
