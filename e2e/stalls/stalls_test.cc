// Faults that only one of the product's own time limits can end, so these tests mostly wait.

#include "harness/fault_fixture.h"

namespace rebalancer::e2e {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Stalls = FaultTest;

TEST_F(Stalls, RepliesThatNeverComeAreGivenUpOn) {
  Pile();
  // Side by side, since each takes over a minute.
  proxy().Inject(IsPodList, {Fault::Kind::kStallReply});
  Process plan = product().Start({"plan"});
  WaitUntil("the list is stalled", [&] { return proxy().IsSpent(); });
  proxy().Inject(IsEviction, {Fault::Kind::kStallReply});

  EXPECT_EQ(product().Run().at("moves").size(), 2);

  EXPECT_EQ(plan.Wait().exit_code, 1);
  EXPECT_THAT(plan.err(), HasSubstr("listing pods: no answer in time"));
  ExpectSpread();
}

TEST_F(Stalls, AnEvictionThatNeverArrivedIsNoMoveAndNotSentAgain) {
  Pile();
  proxy().Inject(IsEviction, {Fault::Kind::kLoseRequest});

  const Json report = product().Run();

  EXPECT_EQ(report.at("moves").size(), 0);
  EXPECT_THAT(HeldReasons(report, "web"), ElementsAre("EvictionRefused"));
  EXPECT_EQ(proxy().Count(IsEviction), 1);
  product().Run();
  ExpectSpread();
}

TEST_F(Stalls, AWatchThatFallsSilentInMidRunEndsTheEvictions) {
  Pile();
  Pile(Deployment("api"));
  proxy().Inject(IsEviction, [&](const ProxiedRequest&) {
    proxy().Inject(IsPodWatch, {Fault::Kind::kStallReply}, kEveryTime);
    proxy().Silence(IsPodWatch);
    return Fault();
  });

  EXPECT_EQ(product().Call({"run", "--timeout=25s"}).exit_code, 1);
  EXPECT_EQ(cluster().Evictions(), 1);
}

// The lost answer leaves the product with only its watches to tell what became of the pod.
TEST_F(Stalls, ALostAnswerWithSilentWatchesIsStillFollowed) {
  Pile();
  proxy().Inject(IsEviction, [&](const ProxiedRequest&) {
    proxy().Silence(IsWatch);
    return Fault{Fault::Kind::kLoseReply};
  });

  EXPECT_EQ(product().Run().at("moves").size(), 2);
  ExpectSpread();
}

// Last, since the controllers take their time to come back.
TEST_F(Stalls, ARunOutlivesARestartOfTheApiServer) {
  Pile();
  cluster().kubelet().SetTiming("web", {.ready_after = kNever, .gone_after = 100ms});
  product().access = cluster().TokenAccess();
  Process run = product().Start(
      {"run", "--leader-elect-lease-duration=5m", "--leader-elect-renew-deadline=4m"});
  AwaitLog(run, "Evicted pod");
  cluster().Settle();

  cluster().RestartApiServer();
  cluster().kubelet().SetTiming("web", {.gone_after = 100ms});

  EXPECT_EQ(run.Wait().exit_code, 0) << run.err();
  ExpectSpread();
}

}  // namespace
}  // namespace rebalancer::e2e
