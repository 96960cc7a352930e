// The long-running controller.

#include <filesystem>

#include <fmt/format.h>

#include "harness/fault_fixture.h"
#include "harness/files.h"

namespace rebalancer::e2e {
namespace {

using Reconciler = FaultTest;

// At one stroke, as the kubelet updates a mounted file.
void ReplaceFile(const std::string& path, std::string_view text) {
  std::filesystem::rename(ScratchFile("next", text), path);
}

int HealthzStatus(int port) {
  kube::HttpClient client({.url = *kube::ParseUrl(fmt::format("https://127.0.0.1:{}", port)),
                           .tls = {.skip_verification = true}});
  const Result<kube::HttpResponse> response = client.Send({.path = "/healthz"});
  return response.ok() ? response->status : 0;
}

TEST_F(Reconciler, LaterCyclesMakeNoList) {
  const auto controller = StartController();
  cluster().audit().Clear();

  Pile();
  AwaitSpread();
  AwaitCycles(*controller, 3);

  for (const AuditedRequest& request : cluster().audit().Requests())
    EXPECT_NE(request.verb, "list") << request.resource;
  ExpectSpread();
}

TEST_F(Reconciler, ReloadsAChangedPolicyAndKeepsTheOldForABadOne) {
  Pile();
  const std::string file = ScratchFile("policy.yaml", CorePolicy({}, "rebalancer: {paused: true}"));
  product().policy.clear();
  const auto controller = StartController({"--policy-config-file=" + file});

  for (const std::string& bad : {CorePolicy({}, "rebalancer: {paused: maybe}"), std::string()}) {
    ReplaceFile(file, bad);
    AwaitCycles(*controller, 3);
  }
  AwaitLog(*controller, "Keeping the old policy");
  EXPECT_EQ(cluster().Evictions(), 0);

  ReplaceFile(file, CorePolicy());
  AwaitSpread();
  ExpectSpread();
}

TEST_F(Reconciler, ReadsARotatedTokenAgain) {
  const Access old = cluster().AccessWithRules(
      "expiring", Json::parse(R"([{"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]}])"));
  const std::string token_file = ScratchFile("token", old.token);
  Json kubeconfig = Json::parse(ReadFile(proxy().Through(old).Kubeconfig()));
  kubeconfig["users"][0]["user"] = {{"tokenFile", token_file}};
  const Process controller = Product{.policy = CorePolicy()}.Start(
      {"run", "--descheduling-interval=200ms",
       "--kubeconfig=" + ScratchFile("kubeconfig", kubeconfig.dump())});
  AwaitCycles(controller, 1);

  // The API server would go on accepting a revoked token for ten seconds.
  ReplaceFile(token_file, cluster().TokenAccess().token);
  proxy().Inject(IsAnyRequest, Fault::Answer(401, "Unauthorized"));
  WaitUntil("the old token is refused", [&] { return proxy().IsSpent(); });
  Pile();
  AwaitSpread();

  for (const AuditedRequest& write : cluster().audit().Writes()) {
    if (write.resource != "pods/eviction") continue;
    EXPECT_EQ(write.user, "rebalancer");
  }
  ExpectSpread();
}

TEST_F(Reconciler, HealthzFailsWhileCyclesDoAndRecovers) {
  const int port = FreePort();
  const auto controller = StartController({fmt::format("--secure-port={}", port)});
  EXPECT_EQ(HealthzStatus(port), 200);

  proxy().Inject(IsAnyRequest, {Fault::Kind::kLoseRequest}, kEveryTime);
  proxy().Cut(IsAnyRequest);
  EXPECT_TRUE(Eventually([&] { return HealthzStatus(port) == 500; })) << controller->err();

  proxy().Resume();
  EXPECT_TRUE(Eventually([&] { return HealthzStatus(port) == 200; })) << controller->err();
  EXPECT_EQ(controller->Stop().exit_code, 0);
}

}  // namespace
}  // namespace rebalancer::e2e
