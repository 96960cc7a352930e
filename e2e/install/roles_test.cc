#include "harness/files.h"
#include "install/installation.h"

namespace rebalancer::e2e {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using Roles = InstallTest;

TEST_F(Roles, TheAccountCannotDeleteOrChangePodsOrReadSecrets) {
  cluster().Place(Deployment("web"), {1, 0, 0});
  Apply(Kustomized("."));

  const std::string token = cluster().ServiceAccountAccess("kube-system", "rebalancer").token;
  Api account({.url = *kube::ParseUrl(cluster().TokenAccess().server),
               .tls = {.ca_pem = ReadFile(cluster().certificate().certificate)}},
              token);
  const std::string pod = cluster().Pods("web").at(0).path();
  EXPECT_EQ(account.Try(kube::Method::kGet, pod), 200);
  EXPECT_EQ(account.Try(kube::Method::kDelete, pod), 403);
  for (const char* verb : {"deletecollection", "patch", "update", "create"}) {
    EXPECT_FALSE(May(verb, "pods")) << verb;
  }
  EXPECT_FALSE(May("get", "secrets", "any"));
  EXPECT_FALSE(May("list", "nodes.metrics.k8s.io"));
  EXPECT_TRUE(May("patch", "configmaps", "rebalancer-state"));
  EXPECT_FALSE(May("patch", "configmaps", "rebalancer-policy"));
  EXPECT_TRUE(May("update", "leases.coordination.k8s.io", "rebalancer"));
  EXPECT_FALSE(May("update", "leases.coordination.k8s.io", "kube-scheduler"));
}

TEST_F(Roles, TheReadOnlyRolePlansAndCannotEvict) {
  cluster().Place(Deployment("web"), {3, 0, 0});
  const Json role = Admitted(Kustomized("read-only")).at("ClusterRole/rebalancer-read-only");
  const Json full_plan = product().Plan();
  product().access = cluster().AccessWithRules("viewer", role.at("rules"));

  const Json plan = product().Plan();
  EXPECT_EQ(plan.at("moves").size(), 2);
  EXPECT_EQ(plan.at("moves"), full_plan.at("moves"));
  EXPECT_THAT(Refused(), IsEmpty());

  const Outcome run = product().Call({"run"});
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_THAT(run.err, HasSubstr("pods/eviction"));
  for (const AuditedRequest& write : cluster().audit().Writes()) {
    if (write.user != "rebalancer") {
      EXPECT_EQ(write.status, 403) << write.verb << " " << write.resource;
    }
  }
  EXPECT_EQ(cluster().PerNode("web"), (Counts{3, 0, 0}));
}

TEST_F(Roles, StartingFirstNeedsItsOwnRole) {
  cluster().Place(Deployment("web").Annotate("rebalancer.io/start-first", "true"), {3, 0, 0});
  Apply(Kustomized("job"));
  const Container container = InstalledContainer();

  const Outcome without = Process(container.PodCommand()).Wait();
  EXPECT_THAT(without.out, HasSubstr("grant patch on pods")) << without.err;
  EXPECT_EQ(cluster().Evictions(), 0);
  EXPECT_EQ(cluster().PerNode("web"), (Counts{3, 0, 0}));

  Apply(Kustomized("start-first"));
  const Outcome with = Process(container.PodCommand()).Wait();
  EXPECT_EQ(with.exit_code, 0) << with.err;
  cluster().Settle("web");
  EXPECT_EQ(cluster().PerNode("web"), (Counts{1, 1, 1}));
  EXPECT_EQ(cluster().kubelet().History().FewestReady("web"), 3);
}

TEST_F(Roles, TheChartGrantsWhatItsPolicyNeeds) {
  Apply(Charted({"--values", ScratchFile("values.yaml", R"(
deschedulerPolicy:
  rebalancer: {startFirst: true}
  metricsProviders:
  - source: KubernetesMetrics
  - source: Prometheus
    prometheus:
      url: https://prometheus.invalid
      authToken: {secretReference: {namespace: default, name: token}}
)")}));

  EXPECT_TRUE(May("patch", "pods"));
  EXPECT_TRUE(May("list", "nodes.metrics.k8s.io"));
  EXPECT_TRUE(May("list", "pods.metrics.k8s.io"));
  EXPECT_TRUE(May("get", "secrets", "token", "default"));
  EXPECT_FALSE(May("get", "secrets", "other", "default"));
}

TEST_F(Roles, TheChartsDryRunPlansWithNoRightToWrite) {
  cluster().Place(Deployment("web"), {3, 0, 0});
  Apply(Charted({"--set=dryRun=true"}));

  const Outcome outcome = Process(InstalledContainer().PodCommand()).Wait();
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("default/web"));
  EXPECT_THAT(cluster().audit().Writes(), IsEmpty());
  EXPECT_THAT(Refused(), IsEmpty());
  EXPECT_FALSE(May("create", "configmaps"));
}

}  // namespace
}  // namespace rebalancer::e2e
