// The product must never decide on a partial or stale view.

#include <thread>

#include "harness/fault_fixture.h"

namespace rebalancer::e2e {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

bool IsBudgetList(const ProxiedRequest& request) {
  return request.target.starts_with("/apis/policy/v1/poddisruptionbudgets?") && !IsWatch(request);
}

bool IsPodCount(const ProxiedRequest& request) { return request.target == "/api/v1/pods?limit=1"; }

bool IsCachedList(const ProxiedRequest& request) {
  return request.target.find("?resourceVersion=0&") != std::string::npos;
}

class View : public FaultTest {
 protected:
  Access AccessToAllBut(const std::string& group) {
    Json rules = Json::parse(R"([{"resources": ["*"], "verbs": ["*"], "apiGroups": []}])");
    for (const char* one : {"", "apps", "policy", "storage.k8s.io", "scheduling.k8s.io",
                            "coordination.k8s.io", "events.k8s.io"}) {
      if (one != group) rules[0]["apiGroups"].push_back(one);
    }
    return cluster().AccessWithRules("limited", rules);
  }
};

TEST_F(View, AListCutShortEvictsNothing) {
  Pile();
  proxy().Inject(IsPodList, {Fault::Kind::kCutReply}, kEveryTime);

  const Outcome outcome = product().Call({"run"});

  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.err, HasSubstr("listing pods"));
  EXPECT_EQ(proxy().Count(IsEviction), 0);
}

TEST_F(View, AThrottledListIsAskedForAgain) {
  Pile();
  proxy().Inject(IsPodList, Fault::Throttle(1));

  product().Run();

  EXPECT_TRUE(proxy().IsSpent());
  ExpectSpread();
}

TEST_F(View, AThrottledWatchWaitsForAsLongAsItIsAskedTo) {
  Pile();
  std::vector<std::chrono::steady_clock::time_point> asked;
  const auto throttle_the_first = [&](const ProxiedRequest&) {
    asked.push_back(std::chrono::steady_clock::now());
    return asked.size() == 1 ? Fault::Throttle(2) : Fault();
  };
  proxy().Inject(IsPodWatch, throttle_the_first, 2);
  product().Run();
  EXPECT_GE(asked.at(1) - asked.at(0), 2s);
  ExpectSpread();
}

TEST_F(View, AnExpiredWatchInMidMoveIsFollowedByAWholeList) {
  Pile();
  proxy().Inject(IsEviction, [&](const ProxiedRequest&) {
    proxy().Inject(IsPodWatch, Fault::ExpiredWatch());
    proxy().Inject(IsPodList, {Fault::Kind::kCutReply});
    proxy().Silence(IsPodWatch);
    proxy().Cut(IsPodWatch);
    return Fault();
  });

  EXPECT_EQ(product().Run().at("moves").size(), 2);

  EXPECT_EQ(proxy().Count(IsPodList), 3);
  ExpectSpread();
}

TEST_F(View, AWatchThatDiedSilentlyBetweenCyclesCostsNoPod) {
  Pile();
  for (const char* node : {"n2", "n3"}) cluster().SetCordon(node, true);
  const auto controller = StartController();
  proxy().Silence(IsPodWatch);
  // Unseen, the pods come to be protected. That there is room for them now is seen.
  for (const PodState& pod : cluster().Pods("web")) {
    cluster().api().Patch(
        pod.path(), {{"metadata", {{"annotations", {{"karpenter.sh/do-not-disrupt", "true"}}}}}});
  }
  for (const char* node : {"n2", "n3"}) cluster().SetCordon(node, false);

  WaitUntil("the watch is opened anew", [&] { return proxy().Count(IsPodWatch) > 1; });
  AwaitCycles(*controller, 3);

  EXPECT_EQ(proxy().Count(IsEviction), 0);
}

TEST_F(View, AListCutShortBesideThePodsEvictsNothing) {
  Pile();
  proxy().Inject(IsBudgetList, {Fault::Kind::kCutReply}, kEveryTime);

  const Outcome outcome = product().Call({"run"});

  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.err, HasSubstr("listing poddisruptionbudgets"));
  EXPECT_THAT(EvictionAnswers(), ElementsAre());
}

TEST_F(View, ABudgetMadeBeforeThePodsAreListedIsSeen) {
  Pile();
  proxy().Inject(IsPodList, [&](const ProxiedRequest&) {
    // Time enough for any list that does not wait for the pods.
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
    cluster().Add(MinAvailable("web", "100%"));
    return Fault();
  });

  EXPECT_THAT(HeldReasons(product().Plan(), "web"), ElementsAre("BudgetForbids"));
}

TEST_F(View, OnlyADryRunOfManyPodsTrustsTheServersCache) {
  Pile();
  const Fault many = Fault::Answer(200, R"({"metadata": {"remainingItemCount": 900}})");
  const Json moves = product().Plan().at("moves");
  ASSERT_FALSE(moves.empty());
  EXPECT_EQ(proxy().Count(IsCachedList), 0);

  proxy().Inject(IsPodCount, many);
  EXPECT_EQ(product().Plan().at("moves"), moves);
  const int cached = proxy().Count(IsCachedList);
  EXPECT_GT(cached, 0);

  proxy().Inject(IsPodCount, many);
  EXPECT_EQ(product().Run().at("moves").size(), moves.size());
  EXPECT_EQ(proxy().Count(IsCachedList), cached);
}

TEST_F(View, AKindThatWeMayNotReadHoldsItsPodsAndIsNamed) {
  Pile();
  product().access = AccessToAllBut("policy");

  const Json report = product().Run();

  EXPECT_THAT(HeldReasons(report, "web"), ElementsAre("CannotTell"));
  EXPECT_THAT(report.at("held").dump(), HasSubstr("poddisruptionbudgets"));
  EXPECT_THAT(EvictionAnswers(), ElementsAre());
}

TEST_F(View, PodsThatWeMayListButNotWatchAreAnError) {
  Pile();
  product().access = cluster().AccessWithRules("blind", Json::parse(R"([
      {"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list", "create", "update"]}])"));

  const Outcome outcome = product().Call({"run"});

  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.err, HasSubstr("cannot watch"));
  EXPECT_THAT(EvictionAnswers(), ElementsAre());
}

// As from an API server that has started, but not yet read its roles.
TEST_F(View, APassingRefusalOfTheWatchesIsSatOut) {
  Pile();
  proxy().Inject(IsEviction, [&](const ProxiedRequest&) {
    proxy().Inject(IsWatch, Fault::Answer(403, "forbidden"), 20);
    proxy().Cut(IsWatch);
    return Fault();
  });

  product().Run();

  EXPECT_TRUE(proxy().IsSpent());
  ExpectSpread();
}

TEST_F(View, NodesAndPodsComeAndGoDuringARun) {
  cluster().Place(Deployment("web"), {4, 0, 0});
  cluster().Place(Deployment("doomed"), {1, 1, 0});
  cluster().kubelet().SetTiming("web", {.ready_after = kNever, .gone_after = 100ms});
  Process run = product().Start({"run"});
  WaitUntil("a replacement has landed", [&] {
    const std::vector<ObservedMove> moves = cluster().kubelet().History().Moves();
    return !moves.empty() && !moves[0].to.empty();
  });

  const bool second_is_empty = cluster().PerNode("web")[1] == 0;
  cluster().api().Delete(PathOf(Deployment("doomed").json()));
  cluster().api().Delete(second_is_empty ? "/api/v1/nodes/n2" : "/api/v1/nodes/n3");
  cluster().AddNodes(2);
  cluster().Add(Deployment("late").Replicas(1));
  cluster().kubelet().SetTiming("web", {.gone_after = 100ms});

  EXPECT_EQ(run.Wait().exit_code, 0) << run.err();
  cluster().Settle();
  EXPECT_EQ(cluster().PerNode("web"),
            (second_is_empty ? Counts{1, 0, 1, 1, 1} : Counts{1, 1, 0, 1, 1}));
  EXPECT_EQ(cluster().Evictions(), 3);
}

TEST_F(View, AWorkloadDeletedInMidMoveHoldsUpNoOther) {
  Pile();
  Pile(Deployment("api"));
  cluster().kubelet().SetTiming("api", {.ready_after = kNever, .gone_after = 100ms});
  Process run = product().Start({"run"});
  WaitUntil("api has lost a pod", [&] { return cluster().PerNode("api")[0] == 2; });

  cluster().api().Delete(PathOf(Deployment("api").json()));

  EXPECT_EQ(run.Wait().exit_code, 0) << run.err();
  ExpectSpread(3);
}

}  // namespace
}  // namespace rebalancer::e2e
