// Replacements that the API server would refuse, or store with another spec than the victim's.
#include "planner/crowded.h"

namespace rebalancer::test {
namespace {

using testing::HasSubstr;

class Admission : public Crowded {
 protected:
  api::PodSpec& Template() { return last<api::ReplicaSet>().pod_template.spec; }

  void AddQuota(const std::string& key, const std::string& hard, const std::string& used) {
    others.emplace_back(api::ResourceQuota{
        {.name = "q", .ns = "default"}, {{key, Amount(hard)}}, {{key, Amount(used)}}});
  }

  void AddLimitRange(const api::LimitRangeItem& item) {
    others.emplace_back(api::LimitRange{{.name = "sizes", .ns = "default"}, {item}});
  }

  void Enforce(const std::string& level) {
    others.emplace_back(api::Namespace{
        {.name = "default", .labels = {{"pod-security.kubernetes.io/enforce", level}}}});
  }
};

TEST_F(Admission, AnObjectThatThePodNamesMustBeThere) {
  const std::vector<std::pair<std::string api::PodSpec::*, api::Object>> cases = {
      {&api::PodSpec::priority_class_name, api::PriorityClass{{.name = "named"}}},
      {&api::PodSpec::runtime_class_name, api::RuntimeClass{{.name = "named"}}},
      {&api::PodSpec::service_account_name,
       api::ServiceAccount{{.name = "named", .ns = "default"}}}};
  for (const auto& [field, object] : cases) {
    web_.pod.spec.*field = "named";
    EXPECT_EQ(FateOf(web_), "WouldBeRefused");
    EXPECT_THAT(Detail(), HasSubstr(std::string(InfoOf(KindOf(object)).name) + " named has gone"));
    forbidden = {KindOf(object)};
    EXPECT_EQ(Fate("web"), "Moves");
    forbidden.clear();
    others.push_back(object);
    EXPECT_EQ(Fate("web"), "Moves");
  }
}

TEST_F(Admission, ADefaultClassOrAccountMayHaveGone) {
  web_.pod.spec.service_account_name = "default";
  Place(web_, {2, 0});
  for (api::Pod& pod : pods) pod.spec.priority_class_name = "was-the-default";
  EXPECT_EQ(Fate("web"), "Moves");
}

TEST_F(Admission, NotEvenAnUnreadyPodGoesIfNothingCanReplaceIt) {
  Enable("PodLifeTime", "{maxPodLifeTimeSeconds: 60}");
  web_.pod.spec.priority_class_name = "gone";
  Place(web_, {1, 0});
  MakeUnready("web-0");
  EXPECT_EQ(Fate("web"), "WouldBeRefused");
}

TEST_F(Admission, AClassThatWasRaisedCanMakeTheReplacementPreempt) {
  settings.profiles[0].strategies.clear();
  Enable("PodLifeTime", "{maxPodLifeTimeSeconds: 60}");
  web_.Requests("4").pod.spec.priority_class_name = "tier";
  Place(web_, {2, 0});
  Occupy("n2", "8");
  others.emplace_back(api::PriorityClass{{.name = "tier"}, 0});
  EXPECT_EQ(Fate("web"), "Moves");
  last<api::PriorityClass>().value = 10;
  EXPECT_EQ(Fate("web"), "WouldPreempt");
}

TEST_F(Admission, ARuntimeClassAddsItsPresentSelectorAndOverhead) {
  web_.pod.spec.runtime_class_name = "sandbox";
  others.emplace_back(
      api::RuntimeClass{.metadata = {.name = "sandbox"}, .node_selector = {{kHost, "n1"}}});
  EXPECT_EQ(FateOf(web_), "WouldComeBack");
  last<api::RuntimeClass>() = {.metadata = {.name = "sandbox"}, .overhead = {{"cpu", Amount("8")}}};
  EXPECT_EQ(Fate("web"), "WouldStayPending");
}

TEST_F(Admission, AResizedPodComesBackInItsTemplatesSize) {
  Place(web_.Requests("500m").Priority(1000), {2, 0});
  Occupy("n1", "6");
  Occupy("n2", "6");
  EXPECT_EQ(Fate("web"), "Moves");
  Set(Template().containers[0].resources.requests, "cpu", "3");
  EXPECT_EQ(Fate("web"), "WouldPreempt");
  Template().containers[0].resources = {.limits = {{"cpu", Amount("3")}}};
  EXPECT_EQ(Fate("web"), "WouldPreempt");

  // An injected sidecar comes on top.
  Set(Template().containers[0].resources.limits, "cpu", "1900m");
  EXPECT_EQ(Fate("web"), "Moves");
  for (const char* name : {"web-0", "web-1"})
    pod(name).spec.containers.push_back(
        {.name = "proxy", .resources = {{{"cpu", Amount("200m")}}}});
  EXPECT_EQ(Fate("web"), "WouldPreempt");
}

TEST_F(Admission, APlanKeepsRoomForTheTemplatesSize) {
  Place(web_.Requests("100m"), {6, 0});
  Set(Template().containers[0].resources.requests, "cpu", "3");
  Occupy("n1", "7");
  EXPECT_EQ(Plan().moves.size(), 2);
}

TEST_F(Admission, AnEditedPodStaysWhereItsTemplateCannotBeRead) {
  forbidden = {api::Kind::kReplicaSet};
  EXPECT_EQ(FateOf(web_), "Moves");
  web_.pod.metadata.generation = 2;
  EXPECT_EQ(FateOf(web_), "CannotTell");
}

TEST_F(Admission, ALimitRangeThatCameLaterApplies) {
  using enum api::LimitType;
  const auto cpu = [](const char* amount) { return api::ResourceList{{"cpu", Amount(amount)}}; };
  const std::vector<std::pair<api::LimitRangeItem, std::string>> cases = {
      {{.type = kContainer, .min = cpu("100m")}, "Moves"},
      {{.type = kContainer, .min = cpu("200m")}, "WouldBeRefused"},
      {{.type = kContainer, .max = cpu("1"), .default_limits = cpu("1")}, "Moves"},
      {{.type = kContainer, .default_limits = cpu("50m")}, "WouldBeRefused"},
      {{.type = kContainer, .default_limits = cpu("1"), .max_limit_request_ratio = cpu("10")},
       "Moves"},
      {{.type = kContainer, .default_limits = cpu("1"), .max_limit_request_ratio = cpu("9")},
       "WouldBeRefused"},
      {{.type = kContainer, .default_requests = {{"ephemeral-storage", Amount("1Gi")}}},
       "WouldStayPending"},
      {{.type = kPod, .min = cpu("100m")}, "Moves"},
      {{.type = kPod, .max = cpu("1")}, "WouldBeRefused"}};
  Place(web_, {2, 0});
  for (size_t i = 0; i < cases.size(); ++i) {
    AddLimitRange(cases[i].first);
    EXPECT_EQ(Fate("web"), cases[i].second) << "case " << i;
  }
}

TEST_F(Admission, ANamespaceThatIsBeingDeletedTakesNoPod) {
  others.emplace_back(api::Namespace{{.name = "default", .deletion_timestamp = kNow}});
  EXPECT_EQ(FateOf(web_), "WouldBeRefused");
}

TEST_F(Admission, PodSecurityThatWasTightenedRefuses) {
  Enforce("restricted");
  EXPECT_EQ(FateOf(web_), "Moves") << "a snapshot without security contexts holds nothing";
  web_.pod.spec.security = {.run_as_non_root = true, .seccomp = api::ProfileType::kRuntimeDefault};
  EXPECT_EQ(FateOf(web_), "WouldBeRefused");
  EXPECT_THAT(Detail(), HasSubstr("allowPrivilegeEscalation"));
  auto& security = web_.pod.spec.containers[0].security;
  security = {.allow_privilege_escalation = false, .dropped_capabilities = {"ALL"}};
  EXPECT_EQ(FateOf(web_), "Moves");
  security->added_capabilities = {"CHOWN"};
  EXPECT_EQ(FateOf(web_), "WouldBeRefused");
  Enforce("baseline");
  EXPECT_EQ(Fate("web"), "Moves");
  security->privileged = true;
  EXPECT_EQ(FateOf(web_), "WouldBeRefused");
  Enforce("privileged");
  EXPECT_EQ(Fate("web"), "Moves");
}

TEST_F(Admission, AQuotaNeedsRoomForOneMorePodUnlessTheOwnerWaitsAnyway) {
  AddQuota("pods", "3", "2");
  EXPECT_EQ(FateOf(web_), "Moves");
  AddQuota("pods", "2", "2");
  EXPECT_EQ(Fate("web"), "WouldStayPending");
  EXPECT_EQ(FateOf(App("db", "StatefulSet")), "Moves");
  AddQuota("pods", "1", "2");
  EXPECT_EQ(Fate("db"), "WouldStayPending");
}

TEST_F(Admission, AQuotaChargesTheTemplatesSizeAndWantsItStated) {
  AddQuota("requests.cpu", "1", "200m");
  EXPECT_EQ(FateOf(web_), "Moves");
  Set(Template().containers[0].resources.requests, "cpu", "900m");
  EXPECT_EQ(Fate("web"), "WouldStayPending");
  AddQuota("limits.memory", "1Ti", "0");
  EXPECT_EQ(FateOf(web_), "WouldStayPending");
  EXPECT_THAT(Detail(), HasSubstr("to state limits.memory"));
}

TEST_F(Admission, AQuotaCountsOnlyWithinItsScopes) {
  Place(web_, {2, 0});
  AddQuota("pods", "0", "0");
  for (const auto& [scope, fate] :
       std::map<std::string, std::string>{{"BestEffort", "Moves"},
                                          {"NotBestEffort", "WouldStayPending"},
                                          {"Terminating", "Moves"},
                                          {"NotTerminating", "WouldStayPending"},
                                          {"PriorityClass", "Moves"},
                                          {"CrossNamespacePodAffinity", "Moves"}}) {
    last<api::ResourceQuota>().scopes = {scope};
    EXPECT_EQ(Fate("web"), fate) << scope;
  }
  last<api::ResourceQuota>().scopes.clear();
  last<api::ResourceQuota>().scope_selector = {
      {"PriorityClass", api::SelectorOperator::kIn, {"gold"}}};
  EXPECT_EQ(Fate("web"), "Moves");
  others.emplace_back(api::PriorityClass{.metadata = {.name = "gold"}, .global_default = true});
  EXPECT_EQ(Fate("web"), "WouldStayPending");
}

TEST_F(Admission, AGateAQueueOrAGangHoldsWhateverTheMethod) {
  for (const bool start_first : {false, true}) {
    settings.start_first = start_first;
    EXPECT_EQ(FateOf(App("web")), "Moves");
    Template().scheduling_gates = {{"example.com/approve"}};
    EXPECT_EQ(Fate("web"), "WouldStayPending");

    App queued("web");
    Set(queued.pod.metadata.labels, "kueue.x-k8s.io/managed", "true");
    EXPECT_EQ(FateOf(queued), "WouldStayPending");
    App gang("web");
    gang.pod.spec.scheduling_group.emplace();
    EXPECT_EQ(FateOf(gang), "CannotTell");
  }
}

}  // namespace
}  // namespace rebalancer::test
