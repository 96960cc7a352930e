// Copies that die, overlap, or are told to stop.

#include <csignal>

#include "harness/fault_fixture.h"

namespace rebalancer::e2e {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Copies : public FaultTest {
 protected:
  std::string Holder() {
    return Field(cluster().api().Get(
                     "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/rebalancer"),
                 "/spec/holderIdentity");
  }
  void StallReplacements() {
    cluster().kubelet().SetTiming("web", {.ready_after = kNever, .gone_after = 100ms});
  }
  void StartReplacements() { cluster().kubelet().SetTiming("web", {.gone_after = 100ms}); }
  void AwaitEviction() {
    WaitUntil("a pod is evicted", [&] { return cluster().Evictions() > 0; });
  }
};

TEST_F(Copies, KillingItAtEachStepCostsNoPod) {
  Pile();
  StallReplacements();
  const auto start = [&](const char* timeout = "--timeout=10m") {
    return product().Start(WithShortLease({"run", timeout}));
  };
  const auto kill_at = [&](const RequestFilter& step) {
    proxy().Inject(step, {Fault::Kind::kStallReply});
    Process run = start();
    WaitUntil("it has come that far", [&] { return proxy().IsSpent(); });
    if (proxy().Count(IsEviction) > 0) AwaitEviction();
  };

  kill_at(IsPodList);
  kill_at(IsPodWatch);
  kill_at(IsEviction);
  EXPECT_EQ(start("--timeout=2s").Wait().exit_code, 0);
  EXPECT_EQ(cluster().Evictions(), 1);

  StartReplacements();
  cluster().Settle();
  StallReplacements();
  kill_at([](const ProxiedRequest& request) { return request.target.ends_with("/events"); });
  EXPECT_EQ(start("--timeout=2s").Wait().exit_code, 0);

  StartReplacements();
  ExpectSpread();
}

TEST_F(Copies, ARerunWaitsForTheLeaseOfAKilledCopy) {
  Pile();
  StallReplacements();
  Process killed = product().Start(WithShortLease({"run"}));
  AwaitEviction();
  killed.Kill();
  StartReplacements();

  const Outcome rerun = product().Call({"run"});

  EXPECT_EQ(rerun.exit_code, 0);
  EXPECT_THAT(rerun.err, HasSubstr("Waiting for the Lease"));
  ExpectSpread();
}

TEST_F(Copies, OfTwoAtOnceOnlyOneEvicts) {
  Pile();
  StallReplacements();
  Process one = product().Start({"run", "--leader-elect-retry-period=300ms"});
  Process other = product().Start({"run", "--leader-elect-retry-period=300ms"});

  WaitUntil("one gives up", [&] { return !one.running() || !other.running(); });
  EXPECT_THAT((one.running() ? other : one).err(), HasSubstr("Another copy is running"));
  StartReplacements();

  EXPECT_EQ(one.Wait().exit_code, 0);
  EXPECT_EQ(other.Wait().exit_code, 0);
  ExpectSpread();
}

TEST_F(Copies, AHolderThatCannotRenewStopsAndTheStandbyTakesOver) {
  Pile();
  StallReplacements();
  Process holder = product().Start(WithShortLease({"run", "--descheduling-interval=200ms"}));
  AwaitEviction();
  product().access = cluster().TokenAccess();
  Process standby = product().Start({"run", "--descheduling-interval=200ms"});
  AwaitLog(standby, "Waiting for the Lease");

  // Had it been refused from the start, it would go on without the Lease.
  proxy().Inject(IsAboutLease, Fault::Answer(403, "forbidden"), kEveryTime);
  standby.Signal(SIGSTOP);
  AwaitLog(holder, "the Lease could not be renewed");
  StartReplacements();
  cluster().Settle();
  AwaitLog(holder, "taking the Lease");
  standby.Signal(SIGCONT);
  AwaitSpread();

  EXPECT_EQ(proxy().Count(IsEviction), 1);
  ExpectSpread();
  proxy().Resume();
  AwaitLog(holder, "Waiting for the Lease");
}

TEST_F(Copies, AStandbySitsOutAnOutage) {
  Product first = product();
  first.access = cluster().TokenAccess();
  Process holder = first.Start({"run", "--descheduling-interval=1h"});
  AwaitLog(holder, "Cycle ended");
  Process standby = product().Start({"run", "--descheduling-interval=1h"});
  AwaitLog(standby, "Waiting for the Lease");

  proxy().Inject(IsAnyRequest, {Fault::Kind::kLoseRequest}, kEveryTime);
  AwaitLog(standby, "Could not read the Lease");
  proxy().Resume();

  EXPECT_EQ(holder.Stop().exit_code, 0);
  AwaitLog(standby, "Cycle ended");
}

// The replacement would be waited for far longer than the harness waits for the exit.
TEST_F(Copies, SigtermInMidMoveReportsItAndReleasesTheLease) {
  Pile();
  StallReplacements();
  Process run = product().Start({"run", "-o", "json"});
  AwaitLog(run, "Evicted pod");
  EXPECT_NE(Holder(), "");

  const Outcome outcome = run.Stop();

  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_EQ(outcome.json().at("moves").size(), 1);
  EXPECT_EQ(Holder(), "");
  EXPECT_THAT(EvictionAnswers(), ElementsAre(201));
}

TEST_F(Copies, SigtermInterruptsAStalledReply) {
  Pile();
  for (const auto step : {IsPodList, IsEviction}) {
    proxy().Inject(step, {Fault::Kind::kStallReply});
    Process run = product().Start({"run"});
    WaitUntil("it is stalled", [&] { return proxy().IsSpent(); });

    run.Signal(SIGTERM);

    // Kubernetes' grace period, which is shorter than the product's wait for a reply.
    EXPECT_EQ(run.Wait(30s).exit_code, 0) << run.err();
    EXPECT_EQ(Holder(), "");
  }
}

}  // namespace
}  // namespace rebalancer::e2e
