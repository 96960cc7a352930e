#include <gmock/gmock.h>

#include "support/planning.h"

namespace rebalancer::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

constexpr const char* kGpu = "example.com/gpu";

class MakingRoom : public testing::Test, public Planning {
 protected:
  MakingRoom() {
    settings.steer = true;
    protections().min_replicas = 1;
    Enable("MakeRoomForPendingPods");
  }

  // Two nodes with 4 of their 8 CPUs taken.
  void HalfFill() {
    AddNodes(2);
    Place(App("small").Requests("1"), {1});
    Place(App("medium").Requests("3"), {1});
    Place(App("large").Requests("4"), {0, 1});
  }

  std::string RoomFor(const std::string& app) const {
    const planner::RoomVerdict verdict = Plan().packing.pending_pods.at("default/" + app + "-0");
    return verdict.hold ? std::string(NameOf(verdict.hold->reason)) : *verdict.node;
  }
};

TEST_F(MakingRoom, TakesTheFewestAndThenTheSmallestMoves) {
  HalfFill();
  PlaceNowhere(App("new").Requests("5"));
  EXPECT_THAT(Moves(), ElementsAre("small-0 to n2"));
  Set(pod("new-0").spec.containers[0].resources.requests, "cpu", "8");
  EXPECT_THAT(Moves(), ElementsAre("large-0 to n1"));
}

TEST_F(MakingRoom, GathersGpusOntoTheNodesThatWouldCostMostToClear) {
  AddNodes(6);
  for (api::Node& node : nodes) Set(node.allocatable, kGpu, "8");
  int apps = 0;
  for (const auto& [node, gpus] : {std::pair(0, 1), {1, 4}, {2, 2}, {3, 1}, {4, 4}, {5, 2}}) {
    Layout layout(6);
    layout[node] = 1;
    for (int used = 0; used < 4; used += gpus)
      Place(App("job" + std::to_string(++apps)).Request(kGpu, std::to_string(gpus)), layout);
  }
  for (const char* name : {"x", "y", "z"}) PlaceNowhere(App(name).Request(kGpu, "8"));
  EXPECT_THAT(Moves(), SizeIs(1 + 1 + 2));
  EXPECT_THAT((Strings{RoomFor("x"), RoomFor("y")}), ElementsAre("n2", "n5"));
}

TEST_F(MakingRoom, ServesTheHighestPriorityFirst) {
  HalfFill();
  PlaceNowhere(App("early").Requests("7"), kNow - 5h);
  PlaceNowhere(App("urgent").Requests("7").Priority(10));
  EXPECT_EQ(RoomFor("urgent"), "n1");
  EXPECT_EQ(RoomFor("early"), "NoRoomCanBeMade");
}

TEST_F(MakingRoom, ClearsTheOwnNodeOfADaemonSetsPod) {
  HalfFill();
  Occupy("n1", "3900m");
  PlaceNowhere(App("agent", "DaemonSet").Requests("500m").OnlyOn(kHost, "n1"));
  EXPECT_THAT(Moves(), ElementsAre("small-0 to n2"));
}

TEST_F(MakingRoom, DoesNothingWhereThatWouldNotHelpOrIsNotNeeded) {
  HalfFill();
  PlaceNowhere(App("picky").Requests("5").OnlyOn("no", "where"));
  PlaceNowhere(App("huge").Requests("9"));
  PlaceNowhere(App("placeholder").Requests("5").Priority(-10));
  PlaceNowhere(App("young").Requests("5"), kNow - 1min);
  PlaceNowhere(App("scaled").Requests("5"));
  circumstances.usage.awaiting_new_node = {{pods.back().metadata.uid}};
  EXPECT_THAT(Moves(), IsEmpty());
  for (const char* name : {"picky", "huge", "placeholder"})
    EXPECT_EQ(RoomFor(name), "RoomWouldNotHelp");
  EXPECT_EQ(RoomFor("young"), "TooSoon");
  EXPECT_EQ(RoomFor("scaled"), "NodeIsComing");
  circumstances.usage.awaiting_new_node.reset();
  EXPECT_EQ(RoomFor("scaled"), "CannotTell");
}

TEST_F(MakingRoom, WaitsForANodeThatIsStarting) {
  HalfFill();
  PlaceNowhere(App("new").Requests("5"));
  AddNodes(1);
  Taint("n3", "node.kubernetes.io/not-ready");
  node("n3").metadata.creation_timestamp = kNow - 1min;
  EXPECT_EQ(RoomFor("new"), "NodeIsComing");
  node("n3").metadata.creation_timestamp = kNow - 1h;
  EXPECT_EQ(RoomFor("new"), "n1");
}

TEST_F(MakingRoom, NamesTheRuleThatKeepsAPodFromTheNodesWithRoom) {
  AddNodes(2, "a");
  AddNodes(1, "b");
  for (const char* name : {"n1", "n3"}) Set(node(name).allocatable, kGpu, "8");
  Place(App("model").Request(kGpu, "1").HardSpread(kZone), {1, 0, 1});
  PlaceNowhere(App("large").Request(kGpu, "8"));
  EXPECT_THAT(Plan().packing.pending_pods.at("default/large-0").hold.value().detail,
              testing::HasSubstr("spread"));
}

TEST_F(MakingRoom, KeepsAvailabilityAndStartsOnlyWhatItCanFinish) {
  AddNodes(2);
  Place(App("web").Requests("2"), {1, 1});
  PlaceNowhere(App("new").Requests("7"));
  EXPECT_EQ(RoomFor("new"), "NoRoomCanBeMade");
  AddNodes(1);
  Occupy("n3", "2");
  Place(App("api").Requests("2"), {1, 1});
  EXPECT_THAT(Moves(), SizeIs(2));
  settings.limits.total = 1;
  EXPECT_THAT(Moves(), IsEmpty());
}

}  // namespace
}  // namespace rebalancer::test
