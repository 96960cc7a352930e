// Every answer that an eviction can get. Where a real one can be had, the proxy changes the cluster
// just before it passes the request on, when the product can no longer notice.

#include <csignal>

#include <fmt/format.h>

#include "harness/admission_policy.h"
#include "harness/fault_fixture.h"

namespace rebalancer::e2e {
namespace {

using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

class Answers : public FaultTest {
 protected:
  void SetReady(const PodState& pod, bool ready) {
    const Json condition = {{"type", "Ready"}, {"status", ready ? "True" : "False"}};
    cluster().api().Patch(pod.path() + "/status",
                          {{"status", {{"conditions", Json::array({condition})}}}});
  }

  // Admission learns of its configuration a moment after it is stored.
  void AwaitRefusal(const std::string& workload) {
    const PodState pod = cluster().Pods(workload).at(0);
    const Json dry_run = Object("policy/v1", "Eviction", pod.name,
                                {{"deleteOptions", {{"dryRun", Json::array({"All"})}}}});
    WaitUntil("evictions are refused", [&] {
      return cluster().api().Try(kube::Method::kPost, pod.path() + "/eviction", dry_run) >= 400;
    });
  }

  static constexpr const char* kAdmission = "admissionregistration.k8s.io/v1";
  const Json evictions_rule_ = Json::parse(R"({"apiGroups": [""], "apiVersions": ["v1"],
      "operations": ["CREATE"], "resources": ["pods/eviction"]})");
};

TEST_F(Answers, ASpentBudgetIsWaitedForWithinTheRun) {
  const Json budget = MaxUnavailable("web", 1);
  cluster().Add(budget);
  Pile();
  PodState sibling;
  proxy().Inject(IsEviction, [&](const ProxiedRequest& request) {
    const std::vector<PodState> pods = cluster().Pods("web");
    sibling = pods[pods[0].uid == VictimOf(request).uid ? 1 : 0];
    SetReady(sibling, false);
    WaitUntil("the budget is spent", [&] {
      return Field<int>(cluster().api().Get(PathOf(budget)), "/status/disruptionsAllowed") == 0;
    });
    return Fault();
  });

  Process run = product().Start({"run"});
  WaitUntil("an eviction is answered", [&] { return !EvictionAnswers().empty(); });
  SetReady(sibling, true);

  EXPECT_EQ(run.Wait().exit_code, 0) << run.err();
  EXPECT_EQ(EvictionAnswers().at(0), 429);
  ExpectSpread();
}

TEST_F(Answers, ABudgetThatIsNotCountedYetIsWaitedFor) {
  cluster().Add(MaxUnavailable("web", 1));
  Pile();
  proxy().Inject(IsEviction, [&](const ProxiedRequest&) {
    cluster().controller_manager().Signal(SIGSTOP);
    cluster().api().Patch(PathOf(MaxUnavailable("web", 1)), {{"spec", {{"maxUnavailable", 2}}}});
    return Fault();
  });

  Process run = product().Start({"run"});
  EXPECT_TRUE(Eventually([&] { return !EvictionAnswers().empty(); }));
  cluster().controller_manager().Signal(SIGCONT);

  EXPECT_EQ(run.Wait().exit_code, 0) << run.err();
  EXPECT_EQ(EvictionAnswers().at(0), 429);
  ExpectSpread();
}

TEST_F(Answers, ThrottlingPausesEveryWorkloadForAsLongAsItAsks) {
  Pile();
  Pile(Deployment("api"));
  std::vector<std::chrono::steady_clock::time_point> asked;
  const auto throttle_the_first = [&](const ProxiedRequest&) {
    asked.push_back(std::chrono::steady_clock::now());
    return asked.size() == 1 ? Fault::Throttle(2) : Fault();
  };
  proxy().Inject(IsEviction, throttle_the_first, 2);

  product().Run();

  EXPECT_GE(asked.at(1) - asked.at(0), 2s);
  ExpectSpread(4, "web");
  ExpectSpread(4, "api");
}

TEST_F(Answers, APodThatHasGoneIsNoMove) {
  Pile();
  proxy().Inject(IsEviction, [&](const ProxiedRequest& request) {
    cluster().api().Delete(VictimOf(request).path());
    cluster().Settle();
    return Fault();
  });

  EXPECT_EQ(product().Run().at("moves").size(), 1);

  EXPECT_THAT(EvictionAnswers(), ElementsAre(404, 201));
  ExpectSpread(1);
}

TEST_F(Answers, AStatefulSetPodReplacedUnderTheSameNameIsSpared) {
  Pile(StatefulSet("db"));
  PodState successor;
  proxy().Inject(IsEviction, [&](const ProxiedRequest& request) {
    cluster().api().Delete(VictimOf(request).path());
    cluster().Settle();
    successor = VictimOf(request);
    return Fault();
  });

  EXPECT_EQ(product().Run().at("moves").size(), 1);

  EXPECT_THAT(EvictionAnswers(), ElementsAre(409, 201));
  EXPECT_THAT(cluster().Pods("db"), Contains(testing::Field(&PodState::uid, successor.uid)));
  ExpectSpread(1, "db");
}

TEST_F(Answers, WithoutTheRightToEvictItFailsAndNamesIt) {
  Pile();
  product().access = cluster().AccessWithRules("reader", Json::parse(R"([
      {"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list", "watch"]}])"));

  const Outcome outcome = product().Call({"run"});

  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.err, HasSubstr("pods/eviction"));
  EXPECT_THAT(EvictionAnswers(), ElementsAre(403));
}

TEST_F(Answers, ASecondBudgetHoldsTheWorkload) {
  cluster().Add(MaxUnavailable("web", 1));
  Pile();
  proxy().Inject(IsEviction, [&](const ProxiedRequest&) {
    Json second = MinAvailable("web", 1);
    second["metadata"]["name"] = "second";
    cluster().Add(second);
    return Fault();
  });

  EXPECT_THAT(HeldReasons(product().Run(), "web"), ElementsAre("SeveralBudgets"));
  EXPECT_THAT(EvictionAnswers(), ElementsAre(500));
}

TEST_F(Answers, AnAdmissionPolicysRefusalHoldsOnlyThatWorkload) {
  Pile();
  Pile(Deployment("vault"));
  RefuseByPolicy(cluster(), "pods/eviction", "request.name.startsWith('vault-')");

  const Json report = product().Run();

  EXPECT_THAT(HeldReasons(report, "vault"), ElementsAre("EvictionRefused"));
  EXPECT_THAT(report.at("held").dump(), HasSubstr("ask the platform team"));
  EXPECT_EQ(EvictionAnswers().size(), 3);
  ExpectSpread();
}

TEST_F(Answers, AWebhookThatIsDownIsARefusalAndNoLostAnswer) {
  Pile(Deployment("guarded"));
  Json hook = Object(kAdmission, "ValidatingWebhookConfiguration", "guard");
  hook["webhooks"][0] = {
      {"name", "guard.example.com"},
      {"clientConfig", {{"url", fmt::format("https://127.0.0.1:{}/", FreePort())}}},
      {"rules", Json::array({evictions_rule_})},
      {"matchConditions",
       Json::array({{{"name", "guarded"}, {"expression", "request.name.startsWith('guarded-')"}}})},
      {"sideEffects", "None"},
      {"admissionReviewVersions", Json::array({"v1"})}};
  cluster().Add(hook);
  AwaitRefusal("guarded");

  const Json report = product().Run();

  EXPECT_THAT(HeldReasons(report, "guarded"), ElementsAre("EvictionRefused"));
  EXPECT_THAT(report.at("held").dump(), HasSubstr("guard.example.com"));
  EXPECT_THAT(EvictionAnswers(), ElementsAre(500));
}

TEST_F(Answers, ALostAnswerDoesNotCostASecondPod) {
  Pile();
  proxy().Inject(IsEviction, {Fault::Kind::kLoseReply}, 2);

  const Json moves = product().Run().at("moves");

  EXPECT_EQ(moves.size(), 2);
  EXPECT_EQ(proxy().Count(IsEviction), 2);
  EXPECT_THAT(EvictionAnswers(), Each(201));
  ExpectSpread();
}

TEST_F(Answers, ALostAnswerCountsTowardsTheLimit) {
  Pile();
  product().policy = CorePolicy({}, "maxNoOfPodsToEvictTotal: 1");
  proxy().Inject(IsEviction, {Fault::Kind::kLoseReply});

  EXPECT_THAT(HeldReasons(product().Run(), "web"), ElementsAre("LimitReached"));
  EXPECT_EQ(cluster().Evictions(), 1);
}

}  // namespace
}  // namespace rebalancer::e2e
