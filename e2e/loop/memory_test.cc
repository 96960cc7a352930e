#include "harness/fixture.h"
#include "harness/scheduler_configs.h"
#include "loop.h"

namespace rebalancer::e2e {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

using ClosedLoop = ClusterTest;

TEST_F(ClosedLoop, ThreeSurprisesStopASchedulerUntilTheBackOffEnds) {
  UseOwnCluster({.scheduler_config = kPackingConfig});
  cluster().AddNodes(3);
  cluster().Occupy("n1", "5", "22Gi");
  for (const char* name : {"a", "b", "c", "d", "e", "f"})
    cluster().Place(Deployment(name), {3, 0, 0});

  EXPECT_THAT(Outcomes(product().Run()), ElementsAre("NoGain", "NoGain", "NoGain"));
  cluster().Settle();
  const Json later = product().Run();
  EXPECT_EQ(cluster().Evictions(), 3);
  EXPECT_THAT(HeldReasons(later, "f"), ElementsAre("BackedOff"));
  EXPECT_THAT(later.dump(), HasSubstr("configuration probably differs"));
  EXPECT_THAT(HeldReasons(product().Plan(), "f"), ElementsAre("BackedOff"));

  Json state = StateOf(cluster());
  state["schedulers"]["default-scheduler"]["until"] = FormatTime(Now() - 1s);
  SetState(cluster(), state);
  product().Run();
  EXPECT_EQ(cluster().Evictions(), 6);
  EXPECT_EQ(StateOf(cluster())["schedulers"]["default-scheduler"]["strikes"], 2);
}

TEST_F(ClosedLoop, ARepairThatKeepsBeingUndoneIsGivenUpAndCanBeReset) {
  cluster().AddNodes(2);
  cluster().Place(Deployment("web"), {2, 0});
  const auto undo = [&] {
    cluster().Settle();
    cluster().SetCordon("n2", true);
    for (const PodState& pod : cluster().Pods("web")) {
      if (pod.node == "n2") cluster().api().Delete(pod.path());
    }
    WaitUntil("both are on n1", [&] { return cluster().PerNode("web") == Counts{2, 0}; });
    cluster().Settle();
    cluster().SetCordon("n2", false);
  };

  for (int repair = 1; repair <= 2; ++repair) {
    EXPECT_THAT(Outcomes(product().Run()), ElementsAre("Gain"));
    undo();
  }
  const Json third = product().Run();
  EXPECT_EQ(cluster().Evictions(), 2);
  EXPECT_THAT(HeldReasons(third, "web"), ElementsAre("BackedOff"));
  EXPECT_THAT(third.dump(), HasSubstr("keep being undone"));

  cluster().api().Delete(kStatePath);
  EXPECT_THAT(Outcomes(product().Run()), ElementsAre("Gain"));
}

TEST_F(ClosedLoop, AReplacementThatNeverGetsReadyStopsItsWorkload) {
  cluster().AddNodes(3);
  cluster().Place(Deployment("web"), {3, 0, 0});
  cluster().kubelet().SetTiming("web", {.ready_after = kNever});
  product().policy = CorePolicy({}, "rebalancer: {readyTimeout: 1s}");

  EXPECT_THAT(Outcomes(product().Run()), ElementsAre("NeverReady"));
  cluster().kubelet().SetTiming("web", {});
  cluster().Settle();
  EXPECT_THAT(HeldReasons(product().Run(), "web"), ElementsAre("BackedOff"));
  EXPECT_EQ(cluster().Evictions(), 1);
}

TEST_F(ClosedLoop, ASlowStarterIsNoFailure) {
  cluster().AddNodes(3);
  cluster().Place(Deployment("web"), {3, 0, 0});
  cluster().kubelet().SetTiming("web", {.ready_after = kNever});

  EXPECT_THAT(Outcomes(product().Run({"--timeout=4s"})), ElementsAre("Gain"));
  EXPECT_EQ(StateOf(cluster())["openMoves"].size(), 1);
  cluster().kubelet().SetTiming("web", {});
  cluster().Settle();
  EXPECT_THAT(Outcomes(product().Run()), ElementsAre("Gain"));
  EXPECT_EQ(cluster().PerNode("web"), (Counts{1, 1, 1}));
  EXPECT_EQ(StateOf(cluster())["openMoves"].size(), 0);
}

TEST_F(ClosedLoop, AReplacementThatStaysPendingStopsItsWorkload) {
  // A default hard rule that we are not told of, which the full third node makes unsatisfiable.
  UseOwnCluster({.scheduler_config = kHardHostSpreadConfig});
  cluster().AddNodes(3);
  cluster().Occupy("n3", "8");
  cluster().Place(Deployment("web"), {5, 1, 0});
  product().policy = CorePolicy({}, "rebalancer: {replacementTimeout: 2s}");

  const Json run = product().Run();
  EXPECT_THAT(Outcomes(run), ElementsAre("StaysPending"));
  EXPECT_THAT(HeldReasons(run, "web"), ElementsAre("BackedOff"));
  product().Run();
  EXPECT_EQ(cluster().Evictions(), 1);
}

TEST_F(ClosedLoop, TheConfigMapPausesRunsAndPlans) {
  cluster().AddNodes(2);
  cluster().Place(Deployment("web"), {2, 0});
  cluster().Add(StateMap({{"paused", "true"}}));

  EXPECT_THAT(HeldReasons(product().Plan(), "web"), ElementsAre("Paused"));
  EXPECT_THAT(HeldReasons(product().Run(), "web"), ElementsAre("Paused"));
  EXPECT_EQ(cluster().Evictions(), 0);
  cluster().api().Patch(kStatePath, {{"data", {{"paused", "false"}}}});
  EXPECT_THAT(Outcomes(product().Run()), ElementsAre("Gain"));
  EXPECT_EQ(cluster().api().Get(kStatePath)["data"]["paused"], "false");
}

TEST_F(ClosedLoop, AMemoryFromALaterVersionIsRefusedAndKept) {
  cluster().AddNodes(2);
  cluster().Place(Deployment("web"), {2, 0});
  cluster().Add(StateMap({{"state.json", R"({"formatVersion":2})"}}));

  const Outcome run = product().Call({"run"});
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_THAT(run.err, HasSubstr("format version 2"));
  EXPECT_EQ(cluster().Evictions(), 0);
  EXPECT_EQ(StateOf(cluster())["formatVersion"], 2);
}

TEST_F(ClosedLoop, WithoutTheRightToRememberItWarnsAndGoesOn) {
  cluster().AddNodes(2);
  cluster().Place(Deployment("web"), {2, 0});
  product().access = cluster().AccessWithRules("forgetful", Json::parse(R"([
      {"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list", "watch"]},
      {"apiGroups": [""], "resources": ["pods/eviction"], "verbs": ["create"]}])"));

  const Outcome run = product().Call({"run"});
  EXPECT_EQ(run.exit_code, 0) << run.err;
  EXPECT_THAT(run.err, HasSubstr("cannot write the ConfigMap kube-system/rebalancer-state"));
  EXPECT_EQ(cluster().PerNode("web"), (Counts{1, 1}));
}

}  // namespace
}  // namespace rebalancer::e2e
