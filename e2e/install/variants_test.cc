#include <csignal>
#include <filesystem>

#include <fmt/format.h>

#include "harness/files.h"
#include "install/installation.h"

namespace rebalancer::e2e {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::IsEmpty;

struct Variant {
  std::string name;
  std::string kind;
  std::string name_space;
  std::function<std::string()> yaml;
};

void PrintTo(const Variant& variant, std::ostream* out) { *out << variant.name; }

// As an operator would write it.
std::string OverlayInNamespace(const std::string& name_space) {
  const std::string overlay = ScratchPath("overlay");
  std::filesystem::create_directory(overlay);
  WriteFile(overlay + "/kustomization.yaml",
            fmt::format("namespace: {}\nresources: ['{}']\n", name_space,
                        std::filesystem::relative(SourcePath("manifests/job"), overlay).string()));
  return RunTool({"kubectl", "kustomize", overlay});
}

class Installed : public InstallTest, public testing::WithParamInterface<Variant> {};

INSTANTIATE_TEST_SUITE_P(
    Each, Installed,
    testing::Values(
        Variant{"Default", "CronJob", "kube-system", [] { return Kustomized("."); }},
        Variant{"Job", "Job", "kube-system", [] { return Kustomized("job"); }},
        Variant{"Deployment", "Deployment", "kube-system", [] { return Kustomized("deployment"); }},
        Variant{"Overlay", "Job", "overlaid", [] { return OverlayInNamespace("overlaid"); }},
        Variant{"ChartDefault", "CronJob", "kube-system", [] { return Charted(); }},
        Variant{"ChartJob", "Job", "kube-system", [] { return Charted({"--set=kind=Job"}); }},
        Variant{"ChartDeployment", "Deployment", "charted",
                [] { return Charted({"--set=kind=Deployment"}, "charted"); }}),
    testing::PrintToStringParamName());

TEST_P(Installed, RebalancesFromItsPod) {
  const Variant& variant = GetParam();
  Api& api = cluster().api();
  if (variant.name_space != "kube-system") {
    cluster().Add(Object("v1", "Namespace", variant.name_space));
    Restrict(variant.name_space);
  }
  cluster().Place(Deployment("web"), {3, 0, 0});
  const std::string yaml = variant.yaml();
  ASSERT_THAT(yaml, HasSubstr("\nkind: " + variant.kind + "\n"));
  Apply(yaml);
  const Container container = InstalledContainer();

  // The run waits for its first replacement, so even a Job can be looked at meanwhile.
  cluster().kubelet().SetTiming("web", {.ready_after = kNever});
  Process process(container.PodCommand());
  WaitUntil("it evicts", [&] { return cluster().Evictions() > 0 || !process.running(); });
  ASSERT_TRUE(process.running()) << process.err();
  const std::string lease =
      CollectionPath("coordination.k8s.io/v1", "Lease", variant.name_space) + "/rebalancer";
  EXPECT_NE(Field(api.Get(lease), "/spec/holderIdentity"), "");
  EXPECT_TRUE(container.IsLive());
  const std::string proc = fmt::format("/proc/{}/", process.pid());
  EXPECT_THAT(ReadFile(proc + "status"), ContainsRegex("Uid:\t[1-9].*CapEff:\t0+\n"));
  EXPECT_THAT(ReadFile(proc + "mountinfo"), HasSubstr("-image / ro"));

  cluster().kubelet().SetTiming("web", {});
  if (variant.kind == "Deployment") {
    WaitUntil("a cycle ends", [&] { return !process.out().empty() || !process.running(); });
    process.Signal(SIGTERM);
  }
  const Outcome outcome = process.Wait();
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  cluster().Settle("web");
  EXPECT_EQ(cluster().PerNode("web"), (Counts{1, 1, 1}));
  EXPECT_EQ(cluster().Evictions(), 2);
  EXPECT_THAT(Refused(), IsEmpty());
  for (const AuditedRequest& request : cluster().audit().Requests()) {
    EXPECT_EQ(request.user, "system:serviceaccount:" + variant.name_space + ":rebalancer");
  }
  EXPECT_EQ(Field(api.Get(lease), "/spec/holderIdentity"), "");
  const Json state =
      api.Get(CollectionPath("v1", "ConfigMap", variant.name_space) + "/rebalancer-state");
  EXPECT_THAT(Field(state, "/data/state.json"), HasSubstr("web"));
}

using Image = InstallTest;

TEST_F(Image, HasBothNamesTimeZonesAndAuthorities) {
  Apply(Kustomized("job"));
  const Container container = InstalledContainer();
  WriteFile(container.Outside("/policy-dir/night.yaml"),
            CorePolicy({}, "rebalancer: {timeWindows: [{days: [Sun], timeZone: Europe/Berlin}]}"));
  const Outcome validated = Process(container.Exec({"/bin/descheduler", "validate",
                                                    "--policy-config-file=/policy-dir/night.yaml"}))
                                .Wait();
  EXPECT_EQ(validated.exit_code, 0) << validated.err;

  // A kubeconfig that names no authority is checked against the image's.
  Access access = cluster().TokenAccess();
  access.authority = "";
  WriteFile(container.Outside("/kubeconfig"), ReadFile(access.Kubeconfig()));
  const Command plan = container.Exec({"/bin/rebalancer", "plan", "--kubeconfig=/kubeconfig"});
  EXPECT_THAT(Process(plan).Wait().err, HasSubstr("certificate"));
  const std::string bundle = container.Outside("/etc/ssl/certs/ca-certificates.crt");
  ASSERT_THAT(ReadFile(bundle), HasSubstr("BEGIN CERTIFICATE"));
  WriteFile(bundle, ReadFile(bundle) + ReadFile(cluster().certificate().certificate));
  const Outcome trusted = Process(plan).Wait();
  EXPECT_EQ(trusted.exit_code, 0) << trusted.err;
}

}  // namespace
}  // namespace rebalancer::e2e
