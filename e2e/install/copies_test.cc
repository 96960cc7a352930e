#include "harness/files.h"
#include "install/installation.h"

// Kustomize and Helm cannot share files, or read any outside their directories, so some things are
// written twice. These tests keep the copies equal.
namespace rebalancer::e2e {
namespace {

using testing::HasSubstr;
using Copies = InstallTest;

Json PolicyAsJson(const std::string& yaml) {
  Json policy = Json::parse(RunTool({"kubectl", "patch", "--local", "--type=merge", "--patch={}",
                                     "-o", "json", "-f", ScratchFile("policy.yaml", yaml)}));
  EXPECT_TRUE(policy.contains("profiles"));
  return policy;
}

TEST_F(Copies, ThePolicyIsTheBuiltInOne) {
  const Json built_in = PolicyAsJson(ReadFile(SourcePath("policies/default.yaml")));
  for (const std::string& yaml : {Kustomized("."), Charted()}) {
    const Json objects = Admitted(yaml);
    EXPECT_EQ(PolicyAsJson(Field(objects.at("ConfigMap/rebalancer-policy"), "/data/policy.yaml")),
              built_in);
    EXPECT_FALSE(objects.contains("ConfigMap/rebalancer-state"));
  }
}

// Without what tells two installations apart.
Json Comparable(const Json& value) {
  if (!value.is_structured()) return value;
  Json copy = value;
  for (Json& member : copy) member = Comparable(member);
  if (copy.is_object()) {
    for (const char* key : {"metadata", "selector", "data"}) copy.erase(key);
  }
  return copy;
}

TEST_F(Copies, TheChartInstallsWhatKustomizeDoes) {
  const std::string optional = "\n---\n" + Kustomized("start-first") + "\n---\n" +
                               Kustomized("metrics-usage") + "\n---\n" + Kustomized("steering");
  for (const auto& [directory, kind] : {std::pair<std::string, std::string>{"cronjob", "CronJob"},
                                        {"job", "Job"},
                                        {"deployment", "Deployment"}}) {
    const Json chart = Admitted(
        Charted({"--set=rbac.startFirst=true,deschedulerPolicy.metricsCollector.enabled=true",
                 "--set=deschedulerPolicy.rebalancer.steer=true", "--set=kind=" + kind}));
    EXPECT_EQ(Json::diff(Comparable(Admitted(Kustomized(directory) + optional)), Comparable(chart)),
              Json::array())
        << kind;
  }
}

TEST_F(Copies, TheImageTagAndPortAreTheBinarys) {
  const Json spec = Field<Json>(Admitted(Kustomized(".")).at("CronJob/rebalancer"), "/spec");
  const Json container = Field<Json>(spec, "/jobTemplate/spec/template/spec/containers/0");
  const std::string image = Field(container, "/image");

  EXPECT_THAT(Product().Call({"version"}).out, HasSubstr(image.substr(image.find(':') + 1)));
  EXPECT_THAT(Product().Call({"run", "--help"}).out,
              HasSubstr("Default: " + container.at("ports").at(0).at("containerPort").dump()));
  EXPECT_EQ(Field(container, "/livenessProbe/httpGet/port"), Field(container, "/ports/0/name"));
  EXPECT_EQ(Field(container, "/resources/limits/memory"), "256Mi");
  EXPECT_TRUE(Field<bool>(container, "/securityContext/readOnlyRootFilesystem"));
  EXPECT_EQ(Field(spec, "/concurrencyPolicy"), "Forbid");
}

TEST(Chart, RefusesAMisspeltValue) {
  EXPECT_THAT([] { Charted({"--set=dryrun=true"}); },
              testing::ThrowsMessage<std::runtime_error>(HasSubstr("dryrun")));
}

}  // namespace
}  // namespace rebalancer::e2e
