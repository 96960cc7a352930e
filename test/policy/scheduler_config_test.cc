#include "policy/helpers.h"
#include "rebalancer/policy/presets.h"

namespace rebalancer::policy {
namespace {

using scheduler::FitStrategy;
using scheduler::Plugin;

std::string Inline(const std::string& fields) {
  return PolicyWith("rebalancer: {schedulerConfig: {" + fields + "}}");
}

scheduler::Profile SchedulerWith(const std::string& fields) {
  return Loaded(Inline("profiles: [{" + fields + "}]")).settings.scheduler.profiles.at(0);
}

TEST(SchedulerConfig, ReadsProfilesFromAConfigMap) {
  const Result<Policy> policy = LoadPolicy(
      {.scheduler_config = REBALANCER_SOURCE_DIR "/test/policy/data/scheduler_config_map.yaml"});
  ASSERT_TRUE(policy.ok()) << policy.status();
  const scheduler::Config& config = policy->settings.scheduler;
  EXPECT_THAT(policy->warnings, IsEmpty());
  EXPECT_EQ(config.description, "2 profiles from scheduler_config_map.yaml");
  ASSERT_EQ(config.profiles.size(), 2U);
  EXPECT_EQ(config.profiles[0].percentage_of_nodes_to_score, 30);
  EXPECT_EQ(config.profiles[0].fit_strategy, FitStrategy::kLeastAllocated);
  EXPECT_EQ(config.profiles[1].scheduler_name, "packer");
  EXPECT_EQ(config.profiles[1].percentage_of_nodes_to_score, 0);
  EXPECT_EQ(config.profiles[1].fit_strategy, FitStrategy::kMostAllocated);
  EXPECT_EQ(config.profiles[1].fit_resources.size(), 2U);
}

TEST(SchedulerConfig, KeepsTheDefaultsThatItDoesNotMention) {
  const scheduler::Profile read = SchedulerWith("plugins: {}");
  for (size_t i = 0; i < scheduler::kPluginCount; ++i) {
    EXPECT_EQ(read.plugins[i].filters, scheduler::DefaultPlugins()[i].filters);
    EXPECT_EQ(read.plugins[i].weight, scheduler::DefaultPlugins()[i].weight);
  }
  EXPECT_EQ(read.unmodelled, std::nullopt);
}

TEST(SchedulerConfig, MergesPluginsAsTheSchedulerDoes) {
  struct Case {
    std::string plugins;
    bool filters;
    int32_t weight;
  };
  const std::string seven = "multiPoint: {enabled: [{name: TaintToleration, weight: 7}]}";
  for (const Case& test : std::vector<Case>{
           {seven, true, 7},
           {"multiPoint: {enabled: [{name: TaintToleration}]}", true, 1},
           {seven + ", score: {enabled: [{name: TaintToleration, weight: 5}]}", true, 5},
           {seven + ", score: {enabled: [{name: TaintToleration}]}", true, 1},
           {seven + ", score: {disabled: [{name: TaintToleration}]}", true, 0},
           {"score: {disabled: [{name: '*'}]}", true, 0},
           {"score: {disabled: [{name: '*'}], enabled: [{name: TaintToleration, weight: 2}]}", true,
            2},
           {"filter: {disabled: [{name: TaintToleration}]}", false, 3},
           {"multiPoint: {disabled: [{name: TaintToleration}]}", false, 0},
           {"multiPoint: {disabled: [{name: '*'}]}, filter: {enabled: [{name: TaintToleration}]}",
            true, 0}}) {
    const scheduler::Profile read = SchedulerWith("plugins: {" + test.plugins + "}");
    EXPECT_EQ(read[Plugin::kTaintToleration].filters, test.filters) << test.plugins;
    EXPECT_EQ(read[Plugin::kTaintToleration].weight, test.weight) << test.plugins;
    EXPECT_EQ(read.unmodelled, std::nullopt) << test.plugins;
  }
}

TEST(SchedulerConfig, SaysWhatItCannotModel) {
  const auto why = [](const std::string& plugins) {
    return SchedulerWith("plugins: {" + plugins + "}").unmodelled.value_or("");
  };
  EXPECT_EQ(why("permit: {enabled: [{name: Coscheduling}]}"), "the plugin Coscheduling");
  EXPECT_EQ(why("preScore: {disabled: [{name: InterPodAffinity}]}"),
            "InterPodAffinity without its preScore");
  EXPECT_EQ(why("preFilter: {disabled: [{name: NodePorts}]}"), "NodePorts without its preFilter");
  EXPECT_EQ(why("preScore: {disabled: [{name: '*'}]}, score: {disabled: [{name: '*'}]}"), "");
  EXPECT_EQ(why("postFilter: {disabled: [{name: DefaultPreemption}]}"), "");
  const Policy extended = Loaded(Inline("extenders: [{urlPrefix: 'http://e.invalid'}]"));
  EXPECT_EQ(extended.settings.scheduler.profiles.at(0).unmodelled, "an extender");
  EXPECT_THAT(extended.warnings, ElementsAre(HasSubstr("left alone")));
}

TEST(SchedulerConfig, KnowsTheFiltersWhereOnlyScoringIsForeign) {
  EXPECT_TRUE(SchedulerWith("plugins: {score: {enabled: [{name: Load}]}}").filters_are_known);
  EXPECT_FALSE(SchedulerWith("plugins: {multiPoint: {enabled: [{name: Load}]}}").filters_are_known);
  for (const auto& [verbs, known] : {std::pair("prioritizeVerb: p, weight: 1", true),
                                     {"prioritizeVerb: p, filterVerb: f", false},
                                     {"prioritizeVerb: p, bindVerb: b", false}}) {
    const Policy policy = Loaded(Inline(std::string("extenders: [{") + verbs + "}]"));
    EXPECT_EQ(policy.settings.scheduler.profiles.at(0).filters_are_known, known) << verbs;
  }
}

TEST(SchedulerConfig, ReadsEveryArgument) {
  const scheduler::Profile read = SchedulerWith(R"(pluginConfig: [
    {name: NodeResourcesFit, args: {ignoredResources: [a.io/x], ignoredResourceGroups: [b.io],
      scoringStrategy: {type: RequestedToCapacityRatio, resources: [{name: cpu, weight: 3}, {name: a.io/gpu}],
        requestedToCapacityRatio: {shape: [{utilization: 0, score: 2}, {utilization: 90, score: 10}]}}}},
    {name: NodeResourcesBalancedAllocation, args: {resources: [{name: cpu, weight: 1}]}},
    {name: PodTopologySpread, args: {defaultingType: List,
      defaultConstraints: [{maxSkew: 2, topologyKey: rack, whenUnsatisfiable: ScheduleAnyway}]}},
    {name: InterPodAffinity, args: {hardPodAffinityWeight: 0, ignorePreferredTermsOfExistingPods: true}},
    {name: NodeAffinity, args: {addedAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
        {matchExpressions: [{key: cores, operator: Gt, values: ['8']}]}]},
      preferredDuringSchedulingIgnoredDuringExecution: [
        {weight: 9, preference: {matchExpressions: [{key: ssd, operator: Exists}]}}]}}}])");
  EXPECT_EQ(read.fit_strategy, FitStrategy::kRequestedToCapacityRatio);
  EXPECT_THAT(read.fit_resources,
              ElementsAre(testing::FieldsAre("cpu", 3), testing::FieldsAre("a.io/gpu", 1)));
  EXPECT_THAT(read.shape, ElementsAre(testing::FieldsAre(0, 2), testing::FieldsAre(90, 10)));
  EXPECT_THAT(read.ignored_resources, ElementsAre("a.io/x"));
  EXPECT_THAT(read.ignored_resource_groups, ElementsAre("b.io"));
  EXPECT_THAT(read.balanced_resources, ElementsAre("cpu"));
  EXPECT_THAT(read.default_constraints.value(),
              ElementsAre(api::TopologySpreadConstraint{2, "rack",
                                                        api::WhenUnsatisfiable::kScheduleAnyway}));
  EXPECT_EQ(read.hard_pod_affinity_weight, 0);
  EXPECT_TRUE(read.ignore_preferred_terms_of_existing_pods);
  EXPECT_TRUE(api::Matches(read.added_affinity.required.value(), {{"cores", "16"}}, "n"));
  EXPECT_FALSE(api::Matches(read.added_affinity.required.value(), {{"cores", "4"}}, "n"));
  EXPECT_EQ(read.added_affinity.preferred.at(0).weight, 9);
}

TEST(SchedulerConfig, AnEmptyListSwitchesDefaultSpreadingOff) {
  EXPECT_THAT(
      SchedulerWith("pluginConfig: [{name: PodTopologySpread, args: {defaultingType: List}}]")
          .default_constraints,
      testing::Optional(IsEmpty()));
}

TEST(SchedulerConfig, RefusesWhatTheSchedulerWould) {
  const auto args = [](const std::string& plugin, const std::string& fields) {
    return Refusal(
        Inline("profiles: [{pluginConfig: [{name: " + plugin + ", args: {" + fields + "}}]}]"));
  };
  EXPECT_THAT(Refusal(Inline("profile: []")), HasSubstr("did you mean \"profiles\""));
  EXPECT_THAT(Refusal(Inline("apiVersion: kubescheduler.config.k8s.io/v1beta3")),
              HasSubstr("not supported"));
  EXPECT_THAT(Refusal(Inline("profiles: [{schedulerName: a}, {schedulerName: a}]")),
              HasSubstr("twice"));
  EXPECT_THAT(Refusal(Inline("profiles: [{schedulerName: a}, {}]")), HasSubstr("required"));
  EXPECT_THAT(args("NodeResourcesFit", "scoringStrategy: {type: RequestedToCapacityRatio}"),
              HasSubstr("one point"));
  EXPECT_THAT(args("NodeResourcesFit", "scoringStrategies: {}"), HasSubstr("unknown key"));
  EXPECT_THAT(args("PodTopologySpread", "defaultConstraints: [{}]"),
              HasSubstr("defaultingType: List"));
}

TEST(Presets, AreChosenByName) {
  for (const Preset& preset : Presets()) {
    const Result<Policy> policy = LoadPolicy({.scheduler_config = std::string(preset.name)});
    ASSERT_TRUE(policy.ok()) << policy.status();
    EXPECT_THAT(policy->settings.scheduler.description, HasSubstr(std::string(preset.name)));
  }
  const scheduler::Config& gke = FindPreset("gke-optimize-utilization")->config;
  EXPECT_EQ(gke.Find("default-scheduler")->fit_strategy, FitStrategy::kLeastAllocated);
  EXPECT_EQ(gke.Find("gke.io/optimize-utilization-scheduler")->fit_strategy,
            FitStrategy::kMostAllocated);
}

}  // namespace
}  // namespace rebalancer::policy
