#include <gmock/gmock.h>

#include "support/planning.h"

namespace rebalancer::test {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::IsEmpty;

class Steering : public testing::Test, public Planning {
 protected:
  Steering() {
    settings.steer = true;
    Enable("RemoveDuplicates");
  }

  // Of the first move. Empty unless it is steered.
  Strings Targets() const {
    const planner::Plan plan = Plan();
    Strings targets;
    if (plan.moves.empty() || !plan.moves[0].steered) return targets;
    for (const planner::Name& node : plan.moves[0].to) targets.push_back(*node);
    return targets;
  }
};

TEST_F(Steering, MovesAPodThatTheSchedulerWouldPutBack) {
  AddNodes(2);
  MakeSchedulerPack();
  Occupy("n1", "5");
  Place(App("web").SoftSpread(kZone), {2, 0});
  EXPECT_THAT(Targets(), ElementsAre("n2"));
  settings.steer = false;
  EXPECT_EQ(Fate("web"), "WouldComeBack");

  const auto store = Stored();
  cluster::Cluster cluster(*store);
  planner::Planner planner(settings, circumstances);
  planner.Attach(cluster);
  EXPECT_THAT(planner.PlanAll().moves, IsEmpty());
  EXPECT_EQ(planner.CountRepairsBySteering(), 1);
  EXPECT_TRUE(cluster.IsAsStored());
}

TEST_F(Steering, OneMoveMendsAsMuchAsItCan) {
  for (const char* zone : {"a", "b", "c"}) AddNodes(2, zone);
  Enable("RemoveZoneImbalance");
  Occupy("n5", "3");
  Occupy("n6", "5");
  Place(App("web").SoftSpread(kHost, 5), {2, 1, 2, 1, 0, 0});
  EXPECT_EQ(Rebalance(), 2);
  EXPECT_THAT(PerNode("web"), ElementsAre(1, 1, 1, 1, 1, 1));
}

TEST_F(Steering, BreaksTiesAsTheSchedulerWould) {
  AddNodes(4);
  Place(App("load", "Pod").Requests("2", "8Gi"), {0, 1, 0, 2});
  Place(App("web"), {2});
  EXPECT_THAT(Targets(), ElementsAre("n3", "n2", "n4"));
  MakeSchedulerPack();
  EXPECT_THAT(Targets(), ElementsAre("n4", "n2", "n3"));
}

TEST_F(Steering, NeverPicksANodeThatIsUnsettledOrDiscouraged) {
  AddNodes(7);
  node("n2").conditions[0].last_transition_time = kNow - 1min;
  Taint("n3", "DeletionCandidateOfClusterAutoscaler", "", api::TaintEffect::kPreferNoSchedule);
  node("n4").conditions.push_back({"KernelDeadlock", api::ConditionStatus::kTrue});
  Taint("n5", "spot", "", api::TaintEffect::kPreferNoSchedule);
  node("n6").conditions.push_back({"SomethingOdd", api::ConditionStatus::kTrue});
  Occupy("n7", "7");
  Place(App("web")
            .Annotate("rebalancer.io/start-first", "true")
            .Tolerate("DeletionCandidateOfClusterAutoscaler"),
        {2});
  EXPECT_THAT(Targets(), ElementsAre("n7"));
  node("n7").unschedulable = true;
  EXPECT_THAT(Moves(), IsEmpty());
  EXPECT_THAT(Plan().held.at(0).hold->detail, testing::HasSubstr("n2 has only just become Ready"));
}

TEST_F(Steering, PicksADiscouragedNodeForAPodThatToleratesIt) {
  AddNodes(2);
  Taint("n2", "spot", "", api::TaintEffect::kPreferNoSchedule);
  Place(App("web"), {2});
  Place(App("batch").Tolerate("spot"), {2});
  EXPECT_THAT(Victims(), ElementsAre(testing::StartsWith("batch")));
}

TEST_F(Steering, KeepsToWhatTheOwnerPrefers) {
  AddNodes(2);
  Place(App("cache", "Pod"), {1});
  Place(App("web").Nodes(1, kHost, "n1"), {2});
  Place(App("api").Beside(1, "cache"), {2});
  EXPECT_EQ(Fate("web"), "WouldBreakRule");
  EXPECT_EQ(Fate("api"), "WouldBreakRule");
}

TEST_F(Steering, APodThatMustLeaveIsLeftToTheSchedulerWhereWeWouldPickNoNode) {
  AddNodes(2);
  Enable("RemovePodsViolatingNodeTaints");
  Place(App("web"), {1, 1});
  Taint("n1", "bad");
  node("n2").conditions[0].last_transition_time = kNow;
  EXPECT_THAT(Moves(), ElementsAre("web-0 to n2"));
  EXPECT_THAT(Targets(), IsEmpty());
}

TEST_F(Steering, OnlyFiltersNeedBeKnown) {
  AddNodes(2);
  Place(App("web"), {2});
  circumstances.held_schedulers["default-scheduler"] = {planner::HoldReason::kBackedOff};
  scheduler::Profile& profile = settings.scheduler.profiles[0];
  profile.unmodelled = "the plugin LoadAware";
  EXPECT_THAT(Targets(), ElementsAre("n2"));
  profile.filters_are_known = false;
  EXPECT_EQ(Fate("web"), "BackedOff");
  circumstances.held_schedulers.clear();
  EXPECT_EQ(Fate("web"), "CannotTell");
}

TEST_F(Steering, AFaultLeavesTheMovesThatPredictionAllows) {
  AddNodes(2);
  Place(App("web"), {2});
  circumstances.steering_fault = "it is not installed";
  EXPECT_THAT(Moves(), ElementsAre(EndsWith("to n2")));
  EXPECT_THAT(Targets(), IsEmpty());
}

TEST_F(Steering, NeedsANameThatNoOtherWorkloadsPodsCanHave) {
  AddNodes(2);
  const std::string stem(58, 'x');
  Place(App(stem + "a"), {2});
  EXPECT_THAT(Targets(), ElementsAre("n2"));
  Place(App(stem + "b").In("other"), {1});
  EXPECT_THAT(Targets(), ElementsAre("n2"));
  Place(App(stem + "c"), {1});
  EXPECT_THAT(Moves(), ElementsAre(EndsWith("to n2")));
  EXPECT_THAT(Targets(), IsEmpty());
}

}  // namespace
}  // namespace rebalancer::test
