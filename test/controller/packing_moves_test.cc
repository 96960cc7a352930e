// Plans of several pods, on a simulated cluster and clock.
#include "controller/moving.h"

namespace rebalancer::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// n1 has a pod each of a, b and c, and can go. n2 must stay.
struct Emptying : Moving {
  explicit Emptying(const std::string& strategy = "ConsolidateNodes") : Moving(Strings()) {
    settings.profiles[0].strategies.clear();
    Enable(strategy);
    settings.steer = true;
    protections().min_replicas = 1;
    pacing.max_unready_replacements = 1;
    pacing.probation = 0s;
    Place(App("anchor", "Pod").Requests("3"), {0, 1});
    for (const char* app : {"a", "b", "c"}) Place(App(app).Requests("1"), {1});
  }

  std::string WhyN1Stays() const { return last.plan.packing.nodes.at("n1").hold.value().detail; }
};

TEST(PackingMoves, KeepAFreedNodeEmptyForABoundedTime) {
  Emptying world;
  world.on_evicted = [&](const std::string&) {
    EXPECT_THAT(world.FencedNodes(), ElementsAre("n1"));
  };
  EXPECT_THAT(world.Outcomes(), ElementsAre("Gain", "Gain", "Gain"));
  EXPECT_EQ(world.last.plan.packing.nodes.at("n1").moves, 3);
  world.Pass(10min);
  EXPECT_THAT(world.Outcomes(), IsEmpty());
  EXPECT_THAT(world.FencedNodes(), ElementsAre("n1"));
  world.Pass(6min);
  EXPECT_THAT(world.Outcomes(), IsEmpty());
  EXPECT_THAT(world.FencedNodes(), IsEmpty());
}

TEST(PackingMoves, OpenAFreedNodeForAPodThatNeedsIt) {
  Emptying world;
  world.Outcomes();
  world.AddPending(App("large").Requests("6"));
  EXPECT_THAT(world.Outcomes(), IsEmpty());
  world.Pass(2s);
  EXPECT_THAT(world.PerNode("large"), ElementsAre(1, 0));
}

TEST(PackingMoves, DoNotBeginIfOneEvictionWouldBeRefused) {
  Emptying world;
  world.Answer(kube::EvictionOutcome::kRefusedByAdmission,
               [](const auto& request) { return request.name == "c-0"; });
  EXPECT_THAT(world.Outcomes(), IsEmpty());
  EXPECT_THAT(world.FencedNodes(), IsEmpty());
  EXPECT_THAT(world.WhyN1Stays(), HasSubstr("c-0"));
}

TEST(PackingMoves, StopCleanlyWhenTheClusterChanges) {
  const std::map<std::string, std::function<void(Emptying&)>> changes = {
      {"the receiver fills", [](Emptying& world) { world.Arrive("n2", "2"); }},
      {"a pod comes", [](Emptying& world) { world.Arrive("n1", "1"); }},
      {"a pause", [](Emptying& world) { world.paused = true; }},
      {"a signal", [](Emptying& world) { world.cancelled = true; }}};
  for (const auto& [what, change] : changes) {
    SCOPED_TRACE(what);
    Emptying world;
    world.When([&] { return world.PerNode("a")[1] == 1; },
               [&, &change = change] { change(world); });
    EXPECT_THAT(world.Outcomes(), ElementsAre("Gain"));
    EXPECT_THAT(world.FencedNodes(), IsEmpty());
    EXPECT_TRUE(world.last.plan.packing.nodes.at("n1").hold);
  }
}

TEST(PackingMoves, LiftAFenceThatTheViewDoesNotShowYet) {
  Emptying world;
  world.watch_delay = 1min;
  world.When([&] { return !world.FencedNodes().empty(); }, [&] { world.cancelled = true; });
  world.Outcomes();
  EXPECT_THAT(world.FencedNodes(), IsEmpty());
}

TEST(PackingMoves, AKillAtAnyStepIsMadeGoodByTheNextRun) {
  for (int fatal = 1;; ++fatal) {
    SCOPED_TRACE(fatal);
    for (const bool goes_on : {false, true}) {
      Emptying world;
      int steps = 0;
      world.When([&] { return ++steps == fatal; }, [] { throw SimulatedCluster::Killed(); });
      if (world.Run()) return;
      world.Pass(1min);
      if (!goes_on) world.settings.profiles[0].strategies.clear();
      world.Outcomes();
      EXPECT_THAT(world.pod_moves, IsEmpty());
      if (!goes_on) {
        const bool freed = std::ranges::none_of(
            world.pods, [](const api::Pod& pod) { return pod.spec.node_name == "n1"; });
        EXPECT_EQ(world.FencedNodes().size(), freed ? 1 : 0);
      } else if (world.last.plan.held.empty()) {
        for (const char* app : {"a", "b", "c"}) EXPECT_THAT(world.PerNode(app), ElementsAre(0, 1));
      }
    }
  }
}

TEST(PackingMoves, WaitOutAProbationBetweenTwoPodsOfAWorkload) {
  Emptying world;
  world.pacing = {};
  world.AddNodes(1);
  world.Occupy("n3", "1");
  world.Place(App("web"), {2});
  EXPECT_EQ(world.Outcomes().size(), 5);
  EXPECT_THAT(world.PerNode("web"), ElementsAre(0, 1, 1));
  EXPECT_GE(world.evictions.back().at - world.evictions.front().at, 30s);
}

TEST(PackingMoves, LikePodsMayTakeEachOthersRoom) {
  Emptying world("MakeRoomForPendingPods");
  world.AddNodes(1);
  world.Place(App("d"), {0, 0, 1});
  world.conduct["a"].ready_after = 20s;
  for (const char* name : {"x", "y"}) world.AddPending(App(name).Requests("8"));
  // x is promised n3, but this scheduler tries y first and heeds no nomination.
  world.scheduler_heeds_nominations = false;
  std::swap(world.pods.back(), world.pods.end()[-2]);
  EXPECT_EQ(world.Outcomes().size(), 4);
  EXPECT_THAT(world.PerNode("y"), ElementsAre(0, 0, 1));
  EXPECT_THAT(world.PerNode("x"), ElementsAre(1, 0, 0));
}

TEST(PackingMoves, RoomGoesToThePodThatItWasMadeFor) {
  Emptying world("MakeRoomForPendingPods");
  for (const char* app : {"a", "b", "c"}) world.conduct[app].gone_after = 20s;
  // It would take the first room that appears, and comes first in the scheduler's queue.
  world.AddPending(App("small").Requests("6").Priority(-1));
  world.AddPending(App("large").Requests("7500m"));
  EXPECT_THAT(world.Outcomes(), ElementsAre("Gain", "Gain", "Gain"));
  EXPECT_THAT(world.PerNode("large"), ElementsAre(1, 0));
  EXPECT_THAT(world.FencedNodes(), IsEmpty());
}

}  // namespace
}  // namespace rebalancer::test
