#include <csignal>

#include "moving.h"

namespace rebalancer::e2e {
namespace {

class Interrupted : public StartFirst {
 protected:
  // A short lease, so that the run after a kill need not wait long for it.
  std::vector<std::string> RunFlags() const {
    return {"--leader-elect-lease-duration=3s", "--leader-elect-renew-deadline=2500ms",
            "--leader-elect-retry-period=300ms"};
  }

  Command Running() {
    std::vector<std::string> arguments = RunFlags();
    arguments.insert(arguments.begin(), "run");
    cluster().kubelet().SetTiming("web", {.ready_after = kNever});
    return product().CommandFor(arguments);
  }

  void AwaitLanding() {
    WaitUntil("the replacement is bound", [&] { return cluster().PerNode("web") == Counts{1, 1}; });
  }

  void LetPodsStart() { cluster().kubelet().SetTiming("web", {}); }

  void RunWithTheOptionOff() {
    product().policy = PolicyWith("");
    product().Run(RunFlags());
  }

  void RollOut() {
    cluster().api().Patch(
        kWebPath, {{"spec", {{"template", {{"metadata", {{"labels", {{"version", "2"}}}}}}}}}});
  }

  void ExpectOnlyTheNewVersion() {
    WaitUntil("only the new version is left", [&] {
      const std::vector<PodState> pods = cluster().Pods("web");
      return pods.size() == 1 &&
             cluster().api().Get(pods[0].path())["metadata"]["labels"].contains("version");
    });
    ExpectOnly({0, 1});
    EXPECT_GE(cluster().kubelet().History().FewestReady("web"), 1);
  }
};

TEST_F(Interrupted, KilledAfterTheRelease) {
  Begin();
  // With the scheduler frozen, the replacement cannot get further than Pending.
  cluster().scheduler().Signal(SIGSTOP);
  Process run(Running());
  const bool created = Eventually([&] { return cluster().Pods("web").size() == 2; });
  run.Kill();
  RunWithTheOptionOff();
  cluster().scheduler().Signal(SIGCONT);
  ASSERT_TRUE(created);
  ExpectUndone();
}

TEST_F(Interrupted, KilledAfterTheLanding) {
  Begin();
  Process run(Running());
  AwaitLanding();
  run.Kill();
  RunWithTheOptionOff();
  ExpectUndone();
}

TEST_F(Interrupted, KilledBeforeTheEviction) {
  Begin();
  Process run(Running());
  AwaitLanding();
  run.Kill();
  LetPodsStart();
  WaitUntil("both are Ready",
            [&] { return std::ranges::all_of(cluster().Pods("web"), &PodState::ready); });
  RunWithTheOptionOff();
  ExpectMoved();
}

TEST_F(Interrupted, KilledAfterTheEviction) {
  Begin();
  Process run(Running());
  AwaitLanding();
  cluster().kubelet().SetTiming("web", {.gone_after = kNever});
  WaitUntil("the old pod is evicted", [&] { return cluster().Evictions() == 1; });
  run.Kill();
  product().Run(RunFlags());
  LetPodsStart();
  ExpectMoved();
}

TEST_F(Interrupted, SigtermUndoesTheMove) {
  Begin();
  Process run(Running());
  AwaitLanding();
  EXPECT_EQ(run.Stop().exit_code, 0);
  ExpectUndone();
}

TEST_F(Interrupted, DeletingTheDeploymentCollectsTheReleasedPod) {
  Begin();
  Process run(Running());
  AwaitLanding();
  run.Kill();
  cluster().api().Delete(kWebPath);
  EXPECT_TRUE(Eventually([&] { return cluster().Pods("web").empty(); }));
}

TEST_F(Interrupted, ADeploymentDeletedDuringTheRunLeavesNoPod) {
  Begin();
  Process run(Running());
  AwaitLanding();
  cluster().api().Delete(kWebPath);
  EXPECT_EQ(run.Wait().exit_code, 0);
  EXPECT_TRUE(Eventually([&] { return cluster().Pods("web").empty(); }));
}

TEST_F(Interrupted, ARolloutDuringTheRunLeavesNoOldCode) {
  Begin();
  Process run(Running());
  AwaitLanding();
  RollOut();
  EXPECT_EQ(run.Wait().exit_code, 0);
  LetPodsStart();
  ExpectOnlyTheNewVersion();
}

TEST_F(Interrupted, ARolloutAfterAKillLeavesNoOldCode) {
  // The old ReplicaSet is deleted as soon as it is empty.
  Begin(Web().Merge({{"spec", {{"revisionHistoryLimit", 0}}}}));
  Process run(Running());
  AwaitLanding();
  run.Kill();
  RollOut();
  LetPodsStart();
  WaitUntil("the rollout has ended", [&] {
    const Json sets = cluster().api().List(CollectionPath("apps/v1", "ReplicaSet"));
    return sets.size() == 1 && sets[0]["metadata"]["labels"].contains("version");
  });
  RunWithTheOptionOff();
  ExpectOnlyTheNewVersion();
}

}  // namespace
}  // namespace rebalancer::e2e
