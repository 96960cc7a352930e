#include <csignal>

#include "harness/admission_policy.h"
#include "moving.h"

namespace rebalancer::e2e {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Stopped : public StartFirst {
 protected:
  // Leaves the run waiting for its replacement to be Ready.
  Process StartMoving() {
    cluster().kubelet().SetTiming("web", {.ready_after = kNever});
    return product().Start({"run"});
  }

  void AwaitLanding() {
    WaitUntil("the replacement is bound", [&] { return cluster().PerNode("web") == Counts{1, 1}; });
  }
};

TEST_F(Stopped, APodWhoseEvictionAPolicyRefusesIsNeverReleased) {
  Begin();
  RefuseByPolicy(cluster(), "pods/eviction", "true");
  const Json run = product().Run();
  EXPECT_THAT(Outcomes(run), IsEmpty());
  EXPECT_THAT(HeldReasons(run, "web"), ElementsAre("EvictionRefused"));
  ExpectUndone();
}

// The old pod shares its node with a sibling, which makes it the one that a ReplicaSet removes.
TEST_F(Stopped, ARefusalAfterTheReleaseRemovesTheNewPod) {
  cluster().AddNodes(2);
  cluster().Place(Deployment("web"), {2, 0});
  const std::vector<PodState> before = cluster().Pods("web");
  product().policy = CorePolicy({}, "rebalancer: {startFirst: true}");
  Process run = StartMoving();
  WaitUntil("the replacement is bound", [&] { return cluster().PerNode("web") == Counts{2, 1}; });
  RefuseByPolicy(cluster(), "pods/eviction", "true");
  cluster().kubelet().SetTiming("web", {});
  EXPECT_EQ(run.Wait().exit_code, 0);

  cluster().Settle();
  const std::vector<PodState> after = cluster().Pods("web");
  ASSERT_EQ(after.size(), 2);
  EXPECT_EQ(after[0].uid, before[0].uid);
  EXPECT_EQ(after[1].uid, before[1].uid);
}

TEST_F(Stopped, ByAPause) {
  Begin();
  Process run = StartMoving();
  AwaitLanding();
  const Product bare = {.access = product().access};
  ASSERT_EQ(bare.Call({"pause"}).exit_code, 0);
  cluster().kubelet().SetTiming("web", {.ready_after = 1s});
  EXPECT_EQ(run.Wait().exit_code, 0);
  EXPECT_EQ(bare.Call({"resume"}).exit_code, 0);
  ExpectUndone();
}

TEST_F(Stopped, ByAHangUp) {
  Begin();
  // The product leaves it ignored if whoever started the tests does.
  std::signal(SIGHUP, SIG_DFL);
  Process run = StartMoving();
  AwaitLanding();
  run.Signal(SIGHUP);
  run.Signal(SIGHUP);
  EXPECT_EQ(run.Wait().exit_code, 0);
  ExpectUndone();
}

TEST_F(Stopped, ByAnAutoscaler) {
  Begin();
  const Json target = {{"apiVersion", "apps/v1"}, {"kind", "Deployment"}, {"name", "web"}};
  const Json autoscaler = cluster().api().Create(
      Object("autoscaling/v2", "HorizontalPodAutoscaler", "web",
             {{"spec", {{"scaleTargetRef", target}, {"minReplicas", 1}, {"maxReplicas", 4}}}}));
  EXPECT_THAT(HeldReasons(product().Run(), "web"), ElementsAre("CannotStartFirst"));
  ExpectUndone();

  cluster().api().Delete(PathOf(autoscaler));
  product().Run();
  ExpectMoved();
}

}  // namespace
}  // namespace rebalancer::e2e
