#include "moving.h"

namespace rebalancer::e2e {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST_F(StartFirst, ASingleReplicaMovesAndIsNeverUnready) {
  Begin();
  cluster().Add(MinAvailable("web", 1));
  cluster().Add(Service("web"));
  cluster().Settle();
  cluster().kubelet().SetTiming("web", {.ready_after = 1s});
  const Json generation = cluster().api().Get(kWebPath)["metadata"]["generation"];

  EXPECT_EQ(product().Plan()["moves"].at(0)["method"], "StartFirst");
  EXPECT_THAT(Outcomes(product().Run()), ElementsAre("Gain"));
  ExpectMoved();
  EXPECT_EQ(cluster().api().Get(kWebPath)["metadata"]["generation"], generation);
}

TEST_F(StartFirst, ItIsOffUnlessThePolicyOrAnAnnotationAsks) {
  Begin();
  product().policy = PolicyWith("");
  ExpectHeld("web", {"LastReadyReplica"});

  cluster().api().Patch(kWebPath,
                        {{"metadata", {{"annotations", {{"rebalancer.io/start-first", "true"}}}}}});
  cluster().Settle();
  product().Run();
  ExpectMoved();
}

TEST_F(StartFirst, AReplacementThatNeverGetsReadyIsUndone) {
  Begin();
  product().policy = PolicyWith("startFirst: true, readyTimeout: 1s");
  cluster().kubelet().SetTiming("web", {.ready_after = kNever});

  EXPECT_THAT(Outcomes(product().Run()), ElementsAre("Undone"));
  ExpectUndone();
  EXPECT_THAT(HeldReasons(product().Run(), "web"), ElementsAre("BackedOff"));
}

TEST_F(StartFirst, TheEndOfARunUndoesAMoveThatIsUnderWay) {
  Begin();
  cluster().kubelet().SetTiming("web", {.ready_after = kNever});

  EXPECT_THAT(Outcomes(product().Run({"--timeout=4s"})), ElementsAre("Undone"));
  ExpectUndone();
}

// The scheduler confines pods to nodes with a label, and we are not told.
TEST_F(StartFirst, AReplacementThatStaysPendingOrLandsNoBetterIsUndone) {
  UseOwnCluster({.scheduler_config = R"(
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles:
- schedulerName: default-scheduler
  pluginConfig:
  - name: NodeAffinity
    args:
      addedAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms: [{matchExpressions: [{key: open, operator: Exists}]}]
)"});
  Begin();
  product().policy = PolicyWith("startFirst: true, replacementTimeout: 2s");
  cluster().kubelet().SetTiming("web", {.ready_after = kNever});
  const Json pending = product().Run();
  EXPECT_THAT(Outcomes(pending), ElementsAre("Undone"));
  EXPECT_THAT(product().Plan().dump(), HasSubstr("stayed Pending"));
  ExpectUndone();

  cluster().api().Delete("/api/v1/namespaces/kube-system/configmaps/rebalancer-state");
  cluster().Update(Node("n1").Label("open", "yes"));
  const Json no_better = product().Run();
  EXPECT_THAT(Outcomes(no_better), ElementsAre("Undone"));
  EXPECT_EQ(no_better["moves"][0]["landed"], "n1");
  ExpectUndone();
}

TEST_F(StartFirst, ABudgetThatMeansNeverHoldsThePod) {
  Begin();
  for (const Json& budget : {MaxUnavailable("web", 0), MinAvailable("web", "100%")}) {
    const Json made = cluster().api().Create(budget);
    cluster().Settle();
    EXPECT_THAT(HeldReasons(product().Run(), "web"), ElementsAre("BudgetForbids"));
    cluster().api().Delete(PathOf(made));
  }
  ExpectUndone();
}

TEST_F(StartFirst, ThePodIsHeldWhereTwoCopiesCannotCoexist) {
  Begin();
  const auto expect_held = [&](const std::string& why) {
    cluster().Settle();
    const Json run = product().Run();
    EXPECT_THAT(HeldReasons(run, "web"), ElementsAre("CannotStartFirst"));
    EXPECT_THAT(run["held"].dump(), HasSubstr(why));
  };
  const auto set_strategy = [&](const char* type, const Json& rolling) {
    cluster().api().Patch(kWebPath,
                          {{"spec", {{"strategy", {{"type", type}, {"rollingUpdate", rolling}}}}}});
  };

  set_strategy("Recreate", nullptr);
  expect_held("Recreate");
  set_strategy("RollingUpdate", {{"maxSurge", 0}, {"maxUnavailable", 1}});
  expect_held("maxSurge 0");
  set_strategy("RollingUpdate", {{"maxSurge", 1}});

  const Json quota = cluster().api().Create(Object("v1", "ResourceQuota", "tight"));
  const Json cpu = {{"requests.cpu", "150m"}};
  cluster().api().Patch(PathOf(quota) + "/status",
                        {{"status", {{"hard", cpu}, {"used", {{"requests.cpu", "100m"}}}}}});
  expect_held("quota tight");
  cluster().api().Delete(PathOf(quota));

  Json service = Service("web");
  service["spec"]["selector"] = cluster().api().Get(original_.path())["metadata"]["labels"];
  cluster().Add(service);
  expect_held("Service web selects on pod-template-hash");
  ExpectUndone();
}

TEST_F(StartFirst, AReadWriteOnceVolumeHoldsThePod) {
  cluster().AddVolume("data", "a");
  Begin(Web().Mount("data"));
  ExpectHeld("web", {"CannotStartFirst"});
}

}  // namespace
}  // namespace rebalancer::e2e
