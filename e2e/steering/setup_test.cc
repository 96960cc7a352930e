// What is installed for steering, and what happens without it.
#include "harness/files.h"
#include "harness/steered_fixture.h"

namespace rebalancer::e2e {
namespace {

using testing::HasSubstr;

TEST_F(Steered, TheAccountCanChangeNothingButANomination) {
  cluster().AddNodes(1);
  cluster().Place(Deployment("web"), {1});
  const std::string waiting =
      PathOf(cluster().api().Create(BarePod("waits").OnlyOn("no", "where").json()));
  WaitUntil("the scheduler has tried it",
            [&] { return cluster().Pods("waits").at(0).unschedulable; });
  const Json role =
      cluster().api().Get("/apis/rbac.authorization.k8s.io/v1/clusterroles/rebalancer-steering");
  // The confinement follows the role, whatever the account is called.
  const Access access = cluster().AccessWithRules("another", role.at("rules"));
  Api account(
      {.url = *kube::ParseUrl(access.server), .tls = {.ca_pem = ReadFile(access.authority)}},
      access.token);
  const auto patch = [&](const std::string& path, const char* json) {
    return account.Try(kube::Method::kPatch, path, Json::parse(json));
  };
  const char* nomination = R"({"status": {"nominatedNodeName": "n1"}})";
  const std::string bound = cluster().Pods("web").at(0).path();
  WaitUntil("the policy is in force", [&] { return patch(bound + "/status", "{}") == 422; });

  EXPECT_EQ(patch(waiting + "/status", nomination), 200);
  EXPECT_EQ(patch(bound + "/status", nomination), 422);
  for (const char* change :
       {R"({"status": {"phase": "Failed"}})", R"({"status": {"conditions": null}})",
        R"({"status": {"conditions": [{"type": "Ready", "status": "True"}]}})",
        R"({"status": {"podIP": "10.0.0.1", "nominatedNodeName": "n2"}})",
        R"({"metadata": {"labels": {"app": "web"}}})", R"({"metadata": {"labels": null}})",
        R"({"metadata": {"annotations": {"a": "b"}}})",
        R"({"metadata": {"finalizers": ["a.b/c"]}})"})
    EXPECT_EQ(patch(waiting + "/status", change), 422) << change;
  EXPECT_EQ(patch(waiting, R"({"metadata": {"labels": {"a": "b"}}})"), 403);
  EXPECT_EQ(account.Try(kube::Method::kPost, waiting + "/binding",
                        Object("v1", "Binding", "waits", {{"target", {{"name", "n1"}}}})),
            403);
  EXPECT_EQ(account.Try(kube::Method::kDelete,
                        "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings/"
                        "rebalancer-nominate-only"),
            403);
  // Others are not confined.
  EXPECT_EQ(cluster().api().Try(kube::Method::kPatch, bound + "/status",
                                {{"status", {{"message", "hi"}}}}),
            200);
}

TEST_F(Steered, TheAccountCanChangeNothingOfANodeButItsOwnTaint) {
  cluster().Add(Node("n1").Taint("theirs"));
  const Access& access = *product().access;
  Api account(
      {.url = *kube::ParseUrl(access.server), .tls = {.ca_pem = ReadFile(access.authority)}},
      access.token);
  const auto patch = [&](const Json& change) {
    return account.Try(kube::Method::kPatch, "/api/v1/nodes/n1", change);
  };
  const auto taints = [](const std::vector<std::pair<std::string, std::string>>& list) {
    Json change;
    for (const auto& [key, effect] : list)
      change["spec"]["taints"].push_back({{"key", key}, {"effect", effect}});
    return change;
  };
  int tries = 0;
  WaitUntil("the policy is in force", [&] {
    return patch({{"metadata", {{"labels", {{"try", std::to_string(++tries)}}}}}}) == 422;
  });

  const std::string ours = "status-taint.cluster-autoscaler.kubernetes.io/rebalancer";
  EXPECT_EQ(patch(taints({{"theirs", "NoSchedule"}, {ours, "NoSchedule"}})), 200);
  EXPECT_EQ(patch(taints({{"theirs", "NoSchedule"}})), 200);
  for (const Json& change :
       {taints({{ours, "NoSchedule"}}), taints({{"theirs", "NoSchedule"}, {ours, "NoExecute"}}),
        taints({{"theirs", "NoSchedule"}, {"other", "NoSchedule"}}),
        R"({"spec": {"unschedulable": true}})"_json,
        R"({"metadata": {"annotations": {"a": "b"}}})"_json})
    EXPECT_EQ(patch(change), 422) << change;
}

TEST_F(Steered, WithAnyPartMissingOnlyPredictedMovesAreMade) {
  const std::vector<std::pair<std::string, std::string>> parts = {
      {"clusterrolebinding/rebalancer-steering", "bind the ClusterRole rebalancer-steering"},
      {"validatingadmissionpolicybinding/rebalancer-steering",
       "PolicyBinding rebalancer-steering is not installed"},
      {"validatingadmissionpolicy/rebalancer-steering",
       "Policy rebalancer-steering is not installed"},
      {"crd/podmoves.rebalancer.io", "kubectl apply -k manifests/steering"}};
  for (const auto& [part, advice] : parts) {
    SCOPED_TRACE(part);
    cluster().Wipe();
    product().access = InstallSteering(cluster());
    AddNodesThatNeedSteering();
    cluster().Place(Deployment("needs"), {2, 0, 0});
    cluster().Place(
        Deployment("plain").PreferApartFrom("plain", 100).RequireNodes(kHostKey, "NotIn", "n3"),
        {2, 0, 0});
    RunKubectl(cluster(), {"delete", part});
    // An API server reloads its admission policies once a second.
    std::this_thread::sleep_for(2s);

    const Json run = product().Run();
    EXPECT_THAT(run.at("notices").dump(), HasSubstr(advice));
    EXPECT_EQ(SteeredLandings::Of(run).moves, 0);
    cluster().Settle();
    EXPECT_EQ(cluster().PerNode("needs"), (Counts{2, 0, 0}));
    EXPECT_EQ(cluster().PerNode("plain"), (Counts{1, 1, 0}));
  }
  // The advice works, at once.
  product().access = InstallSteering(cluster());
  EXPECT_EQ(SteeredLandings::Of(product().Run()).as_planned, 1);
}

}  // namespace
}  // namespace rebalancer::e2e
