#include <gmock/gmock.h>

#include "support/planning.h"

namespace rebalancer::test {
namespace {

using testing::ElementsAre;
using testing::StartsWith;

// The scheduler sends a pod of `web` to the emptiest node, even one that has a sibling.
class SpreadByZoneAlone : public testing::Test, public Planning {
 protected:
  SpreadByZoneAlone() {
    AddNodes(2, "a");
    AddNodes(3, "b");
    Enable("RemoveZoneImbalance");
    Enable("RemoveDuplicates");
    Occupy("n1", "5");
    Occupy("n2", "5");
  }

  // It needs one move, to zone b.
  void PlaceInOneZone(const std::string& app, const std::string& cpu) {
    Place(App(app).Requests(cpu), {1, 1});
  }

  // Adds nodes that no pod can use.
  void MakeLarge() {
    AddNodes(100, "a");
    for (size_t i = nodes.size() - 100; i < nodes.size(); ++i) nodes[i].unschedulable = true;
  }

  Layout WebOnFirstNodes() const {
    Layout layout = PerNode("web");
    layout.resize(5);
    return layout;
  }

  App web_ = App("web").SoftSpread(kZone, 5);
};

TEST_F(SpreadByZoneAlone, ADuplicateLeavesBeforeOthersFillTheNodeItNeeds) {
  MakeLarge();
  Place(App(web_).OnlyOn(kZone, "b"), {0, 0, 2, 0, 1});
  Occupy("n3", "4");
  Occupy("n5", "500m");
  PlaceInOneZone("api", "2");
  Rebalance();
  EXPECT_THAT(WebOnFirstNodes(), ElementsAre(0, 0, 1, 1, 1));
}

TEST_F(SpreadByZoneAlone, ALimitStillGoesToTheBetterTier) {
  MakeLarge();
  Place(App(web_).OnlyOn(kZone, "b"), {0, 0, 2, 0, 1});
  Occupy("n3", "4");
  Occupy("n5", "500m");
  PlaceInOneZone("api", "2");
  settings.limits.total = 1;
  EXPECT_THAT(Victims(), ElementsAre(StartsWith("api")));
}

TEST_F(SpreadByZoneAlone, ADuplicateLeavesOnceTheNodeOfItsSiblingHasFilled) {
  MakeLarge();
  Place(App(web_).OnlyOn(kZone, "b"), {0, 0, 2, 0, 1});
  Occupy("n3", "4");
  Occupy("n4", "500m");
  // The first makes n4 the emptiest node, and the second ends that.
  PlaceInOneZone("api", "1");
  PlaceInOneZone("db", "1500m");
  EXPECT_THAT(Victims(), ElementsAre(StartsWith("api"), StartsWith("web"), StartsWith("db")));
  Rebalance();
  EXPECT_THAT(WebOnFirstNodes(), ElementsAre(0, 0, 1, 1, 1));
}

TEST_F(SpreadByZoneAlone, AZoneMoveWaitsUntilItMakesNoDuplicate) {
  AddNodes(1, "a");
  Occupy("n6", "5");
  Place(App("web").SoftSpread(kZone), {1, 1, 0, 0, 1, 1});
  Enable("RemovePodsViolatingTopologySpreadConstraint", "{constraints: [ScheduleAnyway]}");
  Occupy("n3", "4");
  Occupy("n4", "500m");
  PlaceInOneZone("api", "1");
  EXPECT_THAT(Moves(), ElementsAre(testing::EndsWith("to n5"), testing::EndsWith("to n4")));
  EXPECT_THAT(Victims(), ElementsAre(StartsWith("api"), StartsWith("web")));
}

TEST_F(SpreadByZoneAlone, AZoneMoveThatNothingCanImproveIsStillMade) {
  Place(App("web").SoftSpread(kZone), {2, 1, 0, 0, 1});
  Place(App("api").SoftSpread(kZone), {2, 1, 0, 0, 1});
  Occupy("n3", "4");
  Occupy("n4", "4");
  Rebalance();
  EXPECT_THAT(PerNode("web"), ElementsAre(1, 1, 0, 0, 2));
  EXPECT_THAT(PerNode("api"), ElementsAre(1, 1, 0, 0, 2));
}

}  // namespace
}  // namespace rebalancer::test
