// Steered moves, on a simulated cluster and clock.
#include "controller/moving.h"

namespace rebalancer::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// The scheduler would put every pod back, though our model says otherwise.
struct Stubborn : Moving {
  explicit Stubborn(const Strings& apps = {"web"}) : Moving(apps) {
    settings.steer = true;
    pacing.probation = 0s;
    for (const std::string& app : apps) conduct[app].lands_on = "n1";
  }
};

TEST(SteeredMoves, OverlapWhileTheSchedulerBacksOff) {
  Stubborn world({"a", "b", "c", "d", "e", "f", "g", "h"});
  EXPECT_THAT(world.Outcomes(), testing::AllOf(testing::SizeIs(8), Each("Gain")));
  // One after another, each would take over a second.
  EXPECT_LT(world.evictions.back().at - world.evictions[1].at, 3s);
  EXPECT_THAT(world.pod_moves, IsEmpty());
  EXPECT_FALSE(world.StoredState().pod_moves_may_remain);
  EXPECT_THAT(world.metrics, HasSubstr("rebalancer_steered_landings_total{result=\"hit\"} 8"));
}

TEST(SteeredMoves, NeverPromiseTheSameRoomTwice) {
  Stubborn world({"a", "b", "c", "d", "e", "f"});
  world.Occupy("n2", "7600m");
  EXPECT_THAT(world.Outcomes(), testing::AllOf(testing::SizeIs(4), Each("Gain")));
}

TEST(SteeredMoves, WaitForAnInstallThatIsNotLiveYet) {
  Stubborn world;
  world.steering_status = absl::UnavailableError("not enforced");
  world.When([&] { return world.now > kNow + 30s; }, [&] { world.steering_status = {}; });
  EXPECT_THAT(world.Outcomes(), ElementsAre("Gain"));
  EXPECT_THAT(world.last.notices, IsEmpty());
}

TEST(SteeredMoves, GiveWayToPredictedOnesWhereSteeringIsNotLive) {
  for (const Status& fault :
       {absl::UnavailableError("mend it"), absl::FailedPreconditionError("mend it")}) {
    Moving world;
    world.settings.steer = true;
    world.steering_status = fault;
    EXPECT_THAT(world.Outcomes(), ElementsAre("Gain"));
    EXPECT_FALSE(world.last.plan.moves.at(0).steered);
    EXPECT_THAT(world.last.notices, ElementsAre(HasSubstr("mend it")));
  }
}

TEST(SteeredMoves, StopAfterThreeMissesAndStayStopped) {
  Stubborn world({"a", "b", "c", "d", "e", "f", "g", "h"});
  world.scheduler_heeds_nominations = false;
  // Now the model knows that prediction allows no move.
  world.AddNodes(1);
  world.node("n3").conditions[0].last_transition_time = kNow + 1h;
  EXPECT_THAT(world.Outcomes(), ElementsAre("NoGain", "NoGain", "NoGain"));
  EXPECT_LE(world.longest_refusal, 30s);
  world.Pass(10min);
  EXPECT_THAT(world.Outcomes(), IsEmpty());
  EXPECT_THAT(world.last.notices, ElementsAre(HasSubstr("3 steered pods missed")));
}

TEST(SteeredMoves, LetThePodGoAtOnceWhenItsNodeFills) {
  Stubborn world;
  world.When([&] { return !world.evictions.empty(); }, [&] { world.Arrive("n2", "8"); });
  EXPECT_THAT(world.Outcomes(), ElementsAre("NoGain"));
  EXPECT_LE(world.longest_refusal, 1s);
  EXPECT_THAT(world.StoredState().steering.surprises, IsEmpty());
}

TEST(SteeredMoves, AreSeenThroughAfterASignal) {
  Stubborn world;
  world.When([&] { return !world.evictions.empty(); }, [&] { world.cancelled = true; });
  EXPECT_THAT(world.Outcomes(), ElementsAre("Gain"));
  EXPECT_THAT(world.pod_moves, IsEmpty());
}

TEST(SteeredMoves, AreSeenThroughPastTheTimeoutButNoneBegins) {
  Stubborn world({"a", "b"});
  world.conduct["a"].created_after = 12s;
  EXPECT_THAT(world.Outcomes(1s), ElementsAre("Gain"));
  EXPECT_THAT(world.HeldFor(), ElementsAre("OutOfTime"));
}

TEST(SteeredMoves, KeepNoPodWaitingOnAViewThatHasGoneStale) {
  Stubborn world;
  world.conduct["web"].gated = true;
  world.When([&] { return world.now > kNow + 12s; },
             [&] {
               world.watch_delay = kNever;
               world.pods.back().spec.scheduling_gates.clear();
             });
  world.Outcomes(2min);
  EXPECT_GT(world.longest_refusal, 0s);
  EXPECT_LE(world.longest_refusal, 30s);
}

}  // namespace
}  // namespace rebalancer::test
