#include <absl/strings/str_replace.h>

#include "policy/helpers.h"

namespace rebalancer::policy {
namespace {

std::string Indented(const std::string& text) {
  return "    " + absl::StrReplaceAll(text, {{"\n", "\n    "}}) + "\n";
}

std::string InConfigMap(const std::string& text) {
  return "apiVersion: v1\nkind: ConfigMap\ndata:\n  notes: '{ not yaml'\n  any.yaml: |\n" +
         Indented(text);
}

std::string Limited() { return PolicyWith("maxNoOfPodsToEvictTotal: 7"); }

std::string InHelmValues() {
  return "kind: CronJob\nnodeSelector: {a: b}\ndeschedulerPolicy:\n" +
         Indented(Limited().substr(kHeader.size()));
}

TEST(Envelope, GivesTheSamePolicyInEveryForm) {
  const std::string json = R"({"apiVersion": "descheduler/v1alpha2", "kind": "DeschedulerPolicy",
	"maxNoOfPodsToEvictTotal": 7, "nodeSelector": null, "profiles": [{
	"pluginConfig": [{"name": "RemoveDuplicates"}], "plugins": {"balance": {"enabled": ["RemoveDuplicates"]}}}]})";
  for (const std::string& text : std::vector<std::string>{
           json, "\xEF\xBB\xBF" + absl::StrReplaceAll(Limited(), {{"\n", "\r\n"}}),
           PolicyWith("<<: {maxNoOfPodsToEvictTotal: &n 7, maxNoOfPodsToEvictPerNode: *n}"),
           InConfigMap(Limited()), InHelmValues(),
           "kind: List\nitems:\n-\n" + Indented(InConfigMap(Limited())),
           "---\napiVersion: v1\nkind: ServiceAccount\n---\n" + InConfigMap("other: thing") +
               "---\n" + InConfigMap(Limited()) + "---\n"}) {
    SCOPED_TRACE(text);
    const Policy policy = Loaded(text);
    EXPECT_EQ(policy.settings.limits.total, 7U);
    EXPECT_THAT(StrategyNames(policy), ElementsAre("RemoveDuplicates"));
    EXPECT_THAT(policy.warnings, IsEmpty());
  }
}

TEST(Envelope, CountsLinesInTheOuterFile) {
  EXPECT_THAT(Refusal(InConfigMap(PolicyWith("nodeSelector: 5"))),
              HasSubstr("p.yaml:8: nodeSelector"));
}

TEST(Envelope, WarnsOfAMissingVersion) {
  EXPECT_THAT(Loaded(Limited().substr(kHeader.size())).warnings,
              ElementsAre(HasSubstr("apiVersion: missing")));
}

TEST(Envelope, RefusesALimitThatFellOutOfThePolicy) {
  for (const std::string& before : {Limited() + "---\n", InHelmValues(), InConfigMap(Limited())}) {
    EXPECT_THAT(Refusal(before + "maxNoOfPodsToEvictPerNode: 1"), HasSubstr("belongs elsewhere"));
  }
}

TEST(Envelope, RefusesWhatIsNoPolicy) {
  EXPECT_THAT(Refusal(""), HasSubstr("the file is empty"));
  EXPECT_THAT(Refusal("# nothing\n---\n"), HasSubstr("the file is empty"));
  EXPECT_THAT(Refusal("{}"), HasSubstr("expected a DeschedulerPolicy"));
  EXPECT_THAT(Refusal("- a"), HasSubstr("expected a DeschedulerPolicy"));
  EXPECT_THAT(Refusal("kind: KubeSchedulerConfiguration\nprofiles: []"),
              HasSubstr("found \"KubeSchedulerConfiguration\""));
  EXPECT_THAT(Refusal(InConfigMap("a: b")), HasSubstr("no DeschedulerPolicy"));
  EXPECT_THAT(Refusal(Limited() + "---\n" + Limited()), HasSubstr("a second DeschedulerPolicy"));
}

TEST(Envelope, SaysHowToUpgrade) {
  for (const std::string& text :
       {InConfigMap("apiVersion: descheduler/v1alpha1\nkind: DeschedulerPolicy\nstrategies: {}"),
        InHelmValues() + "deschedulerPolicyAPIVersion: descheduler/v1alpha1"}) {
    EXPECT_THAT(Refusal(text), AllOf(HasSubstr("v1alpha1"), HasSubstr("To upgrade")));
  }
}

TEST(LoadPolicy, ReportsBothMissingFilesAsBadArguments) {
  const Status status = LoadPolicy({"absent.yaml", "packed"}).status();
  EXPECT_TRUE(absl::IsInvalidArgument(status));
  EXPECT_THAT(MessageOf(status), AllOf(HasSubstr("absent.yaml"), HasSubstr("most-allocated")));
}

}  // namespace
}  // namespace rebalancer::policy
