// Whatever goes wrong in the middle of a steered move, every pod is bound.
#include <atomic>

#include "harness/fault_fixture.h"
#include "harness/steered_fixture.h"

namespace rebalancer::e2e {
namespace {

bool IsNomination(const ProxiedRequest& request) {
  return request.method == "PATCH" && request.target.ends_with("/status");
}

bool IsStepOfAMove(const ProxiedRequest& request) {
  return IsEviction(request) || IsNomination(request) ||
         (request.method != "GET" && request.target.find("/podmoves") != std::string::npos);
}

class Midway : public Steered {
 protected:
  void SetUp() override {
    Steered::SetUp();
    product().access = proxy_.emplace(cluster()).Through(*product().access);
    AddNodesThatNeedSteering();
    cluster().Place(Deployment("web"), {2, 0, 0});
  }

  void FillTheTarget() { cluster().PlaceOn(Deployment("filler").Requests("3950m"), {"n2"}); }

  void RunDoingBefore(const RequestFilter& request, const std::function<void()>& action) {
    proxy_->Inject(request, [&](const ProxiedRequest&) {
      action();
      return Fault();
    });
    product().Run();
    EXPECT_TRUE(proxy_->IsSpent());
  }

  // Returns false if the run ended before there were that many.
  bool KillAtRequest(const RequestFilter& filter, int number) {
    if (number > 1) proxy_->Inject(filter, Fault(), number - 1);
    std::atomic<bool> reached = false;
    std::atomic<bool> killed = false;
    proxy_->Inject(filter, [&](const ProxiedRequest&) {
      reached = true;
      Eventually([&] { return killed.load(); });
      reached = false;
      return Fault{Fault::Kind::kLoseRequest};
    });
    Process run = product().Start(WithShortLease({"run"}));
    WaitUntil("the request is made", [&] { return reached || !run.running(); });
    const bool was_reached = reached;
    run.Kill();
    killed = true;
    WaitUntil("the proxy has dropped it", [&] { return !reached; });
    proxy_->Resume();
    return was_reached;
  }

  std::optional<Proxy> proxy_;
};

TEST_F(Midway, AKillAtEachStepIsCleanedUpByTheNextRun) {
  for (const char* start_first : {"false", "true"}) {
    int step = 1;
    for (;; ++step) {
      SCOPED_TRACE(step);
      const std::string name = std::string(start_first) + std::to_string(step);
      cluster().api().Delete(CollectionPath("apps/v1", "Deployment"));
      WaitUntil("the last workload has gone", [&] { return cluster().Pods().size() == 1; });
      cluster().Place(Deployment(name).Annotate("rebalancer.io/start-first", start_first),
                      {2, 0, 0});
      product().policy = CorePolicy({}, kSteer);
      if (!KillAtRequest(IsStepOfAMove, step)) break;
      // It cleans up even if steering has been turned off since.
      if (step % 2 == 0) product().policy = CorePolicy();
      product().Run({"--leader-elect-retry-period=300ms"});
      ExpectAtRest();
      EXPECT_EQ(cluster().Pods(name).size(), 2);
    }
    EXPECT_GT(step, 5);
  }
}

TEST_F(Midway, AKillWithNoRunAfterItHoldsThePodForLessThanThirtySeconds) {
  ASSERT_TRUE(KillAtRequest(IsNomination, 1));
  EXPECT_EQ(cluster().Pending().size(), 1);
  EXPECT_TRUE(Eventually([&] { return cluster().PerNode("web") == Counts{1, 0, 1}; }, 29s));
}

TEST_F(Midway, AnotherGoodNodeIsTakenWhenTheTargetFills) {
  cluster().AddNodes(1);
  cluster().Occupy("n4", "5");
  RunDoingBefore(IsEviction, [&] { FillTheTarget(); });
  ExpectAtRest();
  EXPECT_EQ(cluster().PerNode("web"), (Counts{1, 0, 0, 1}));
}

TEST_F(Midway, TheOnlyTargetFills) {
  RunDoingBefore(IsNomination, [&] { FillTheTarget(); });
  ExpectAtRest();
  EXPECT_EQ(cluster().PerNode("web"), (Counts{1, 0, 1}));
}

TEST_F(Midway, TheTargetGoesAway) {
  RunDoingBefore(IsEviction, [&] { cluster().api().Delete("/api/v1/nodes/n2"); });
  ExpectAtRest();
  EXPECT_EQ(cluster().PerNode("web"), (Counts{1, 0, 1}));
}

TEST_F(Midway, TheWorkloadIsScaledUp) {
  RunDoingBefore(IsNomination, [&] {
    cluster().api().Patch(PathOf(Deployment("web").json()), {{"spec", {{"replicas", 5}}}});
    WaitUntil("the new pods wait too", [&] { return cluster().Pending().size() == 4; });
  });
  ExpectAtRest();
  EXPECT_EQ(cluster().Pods("web").size(), 5);
  EXPECT_GE(cluster().PerNode("web")[1], 1);
}

TEST_F(Midway, TheApiServerRestarts) {
  RunDoingBefore(IsNomination, [&] { cluster().RestartApiServer(); });
  ExpectAtRest();
  EXPECT_EQ(cluster().PerNode("web")[0], 1);
}

TEST_F(Midway, ThePolicyIsRemoved) {
  RunDoingBefore(IsNomination, [&] {
    RunKubectl(cluster(), {"delete", "validatingadmissionpolicy/rebalancer-steering"});
  });
  ExpectAtRest();
  EXPECT_EQ(cluster().PerNode("web")[0], 1);
}

TEST_F(Midway, EverythingIsUninstalled) {
  RunDoingBefore(IsNomination, [&] {
    RunKubectl(cluster(), {"delete", "-k", SourcePath("manifests/steering")});
  });
  cluster().Settle();
  EXPECT_EQ(cluster().PerNode("web"), (Counts{1, 0, 1}));
}

}  // namespace
}  // namespace rebalancer::e2e
