#include <regex>

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "harness/files.h"
#include "install/installation.h"

namespace rebalancer::e2e {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using Alerts = InstallTest;

std::string AlertRules() { return SourcePath("manifests/chart/alerts.yaml"); }

TEST(AlertRules, PassPromtool) {
  EXPECT_THAT(RunTool({"promtool", "check", "rules", AlertRules()}), HasSubstr("SUCCESS"));
  EXPECT_THAT(RunTool({"promtool", "test", "rules", SourcePath("e2e/install/alerts_test.yaml")}),
              HasSubstr("SUCCESS"));
}

TEST(AlertRules, GoIntoThePrometheusRule) {
  const std::string yaml =
      Charted({"--set=prometheusRule.enabled=true,prometheusRule.labels.team=sre",
               "--show-only=templates/prometheus-rule.yaml"});
  const Json rule =
      Json::parse(RunTool({"kubectl", "patch", "--local", "--type=merge", "--patch={}", "-o",
                           "json", "-f", ScratchFile("rule.yaml", yaml)}));

  EXPECT_EQ(Field(rule, "/metadata/labels/team"), "sre");
  EXPECT_THAT(RunTool({"promtool", "check", "rules", ScratchFile("spec", rule.at("spec").dump())}),
              ContainsRegex("SUCCESS: [1-9][0-9]* rules"));
}

TEST_F(Alerts, ReadOnlySeriesThatAreServed) {
  Apply(Kustomized("deployment"));
  const Container container = InstalledContainer();
  const Process process(container.PodCommand());
  WaitUntil("a cycle ends", [&] { return !process.out().empty() || !process.running(); });
  const std::string served = container.Get("/metrics");

  const std::string rules = ReadFile(AlertRules());
  const std::regex selector(R"re((rebalancer_\w+)(?:\{(\w+)=~?"([^"]+)"\})?)re");
  int checked = 0;
  for (std::sregex_iterator it(rules.begin(), rules.end(), selector), end; it != end; ++it) {
    const std::vector<std::string> values = absl::StrSplit(it->str(3), '|');
    for (const std::string& value : values) {
      const std::string labels =
          value.empty() ? "[ {]" : fmt::format(R"([{{]{}="{}"[}}])", it->str(2), value);
      EXPECT_THAT(served, ContainsRegex(fmt::format("\n{}{}", it->str(1), labels)));
      ++checked;
    }
  }
  EXPECT_GT(checked, 10);
}

}  // namespace
}  // namespace rebalancer::e2e
