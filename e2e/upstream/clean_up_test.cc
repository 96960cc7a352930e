#include "side_by_side.h"

namespace rebalancer::e2e {
namespace {

using PodNames = std::set<std::string>;

class SameCleanUp : public SideBySide {
 protected:
  // One single-replica workload for each state that the arguments can tell apart.
  void Populate() {
    cluster().AddNodes(3);
    cluster().Add(Object("v1", "Namespace", "shop"));
    const auto container = [](const char* list, const Json& state, int restarts = 0) {
      return Json{{list,
                   {{{"name", std::string(list).starts_with("init") ? "setup" : "main"},
                     {"state", state},
                     {"restartCount", restarts}}}}};
    };
    const auto waits = [](const char* reason) { return Json{{"waiting", {{"reason", reason}}}}; };
    const auto ended = [](const char* reason, int code) {
      return Json{{"terminated", {{"reason", reason}, {"exitCode", code}}}};
    };
    const char* main = "containerStatuses";
    const char* init = "initContainerStatuses";
    Add(Deployment("young"), 0h);
    Add(Deployment("old"), 3h);
    Add(Deployment("shop").In("shop"), 3h);
    Add(StatefulSet("stateful"), 3h);
    Add(Deployment("scratch").EmptyDir(), 3h);
    Add(BarePod("bare"), 3h, NotReady("Failed"));
    Add(Deployment("flaky"), 3h, container(main, {{"running", Json::object()}}, 7));
    Add(Deployment("looping"), 0h,
        NotReady("Running", container(main, waits("CrashLoopBackOff"), 20)));
    Add(Deployment("initloop"), 3h,
        NotReady("Pending", container(init, waits("CrashLoopBackOff"), 9)));
    Add(Deployment("pulling"), 3h, NotReady("Pending", container(main, waits("ImagePullBackOff"))));
    Add(Deployment("evicted"), 3h, NotReady("Failed", {{"reason", "Evicted"}}));
    Add(Deployment("oom"), 3h, NotReady("Failed", container(main, ended("OOMKilled", 137), 6)));
    Add(Deployment("initfail"), 3h, NotReady("Failed", container(init, ended("Error", 1))));
    Add(Deployment("fresh"), 0h, NotReady("Failed", container(main, ended("Error", 1))));
    Add(Deployment("done"), 3h, NotReady("Succeeded", container(main, ended("Completed", 0))));
    cluster().Settle();
  }

  // Pod names differ from one cluster to the next, so this keeps "NS/WORKLOAD".
  PodNames EvictedWorkloads() {
    PodNames names;
    for (const std::string& pod : cluster().audit().Evicted())
      names.insert(pod.substr(0, pod.find('-')));
    return names;
  }

 private:
  void Add(Workload workload, Duration age, const Json& status = nullptr) {
    workload.Spec({{"initContainers", {{{"name", "setup"}, {"image", "example.com/setup:1"}}}}});
    cluster().PlaceOn(workload, {"n" + std::to_string(++added_ % 3 + 1)});
    const PodState pod = cluster().Pods(workload.name()).at(0);
    if (age > 0h) cluster().Backdate(pod, age);
    if (!status.is_null()) SetStatus(pod, status);
  }

  int added_ = 0;
};

TEST_F(SameCleanUp, EachArgumentPicksTheSamePods) {
  Populate();
  // Upstream's dry run often sees none of the pods. So it runs for real, as a user who may not
  // evict, and the audit log shows what it tried.
  product().access = cluster().AccessWithRules("reader", R"([
      {"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list", "watch"]}])"_json);
  const std::string life = "PodLifeTime";
  const std::string failed = "RemoveFailedPods";
  const std::string restarts = "RemovePodsHavingTooManyRestarts";
  const std::string old = "maxPodLifeTimeSeconds: 3600";
  const std::vector<std::vector<Plugin>> policies = {
      {{life, "{" + old + "}"}},
      {{life, "{" + old + ", states: [Running]}"}},
      {{life, "{" + old + ", ownerKinds: {include: [StatefulSet]}}"}},
      {{life, "{" + old + ", ownerKinds: {exclude: [StatefulSet]}}"}},
      {{life, "{" + old + ", namespaces: {include: [shop]}}"}},
      {{life, "{" + old + ", namespaces: {exclude: [shop]}}"}},
      {{life, "{" + old + ", labelSelector: {matchLabels: {app: old}}}"}},
      {{life, "{" + old + "}"}, {"DefaultEvictor", "{evictLocalStoragePods: true}"}},
      {{life, "{states: [Pending, Succeeded]}"}},
      {{life, "{states: [CrashLoopBackOff, Error, Evicted]}"}},
      {{life, "{states: [CrashLoopBackOff, Error], includingInitContainers: true}"}},
      {{life, "{exitCodes: [0, 1]}"}},
      {{life, "{exitCodes: [1], includingInitContainers: true}"}},
      {{life, "{conditions: [{type: Ready, status: 'False'}]}"}},
      {{life, "{conditions: [{minTimeSinceLastTransitionSeconds: 1200}]}"}},
      {{life, "{states: [Running], conditions: [{reason: ContainersNotReady}]}"}},
      {{failed}},
      {{failed, "{minPodLifetimeSeconds: 0}"}},
      {{failed, "{reasons: [Evicted, OOMKilled, Error]}"}},
      {{failed, "{reasons: [Error], includingInitContainers: true}"}},
      {{failed, "{exitCodes: [1, 137], includingInitContainers: true}"}},
      {{failed, "{excludeOwnerKinds: [ReplicaSet]}"},
       {"DefaultEvictor", "{evictFailedBarePods: true}"}},
      {{restarts, "{podRestartThreshold: 6}"}},
      {{restarts, "{podRestartThreshold: 8, includingInitContainers: true}"}},
      {{restarts, "{podRestartThreshold: 1, states: [Running]}"}},
      {{restarts,
        "{podRestartThreshold: 1, states: [CrashLoopBackOff], includingInitContainers: true}"}},
  };
  for (const std::vector<Plugin>& plugins : policies) {
    SCOPED_TRACE(plugins[0].name + " " + plugins[0].args);
    product().policy = Policy(plugins);
    cluster().audit().Clear();
    const std::string log = RunUpstream();
    PodNames theirs;
    for (const AuditedRequest& write : cluster().audit().Writes()) {
      if (write.resource == "pods/eviction") theirs.insert(write.name_space + "/" + write.name);
    }
    const Json plan = product().Plan();
    PodNames ours;
    for (const Json& move : plan.at("moves")) ours.insert(Field(move, "/pod"));
    EXPECT_THAT(theirs, testing::Not(testing::IsEmpty())) << log;
    EXPECT_EQ(ours, theirs) << plan.at("held").dump(2);
  }
}

TEST_F(SameCleanUp, RealRunsEvictTheSamePods) {
  product().policy = Policy({{"PodLifeTime", "{maxPodLifeTimeSeconds: 3600}"},
                             {"RemoveFailedPods", "{minPodLifetimeSeconds: 0}"},
                             {"RemovePodsHavingTooManyRestarts", "{podRestartThreshold: 10}"}});
  Populate();
  RunUpstream();
  const PodNames theirs = EvictedWorkloads();
  cluster().Wipe();
  Populate();
  product().Run();

  EXPECT_THAT(theirs, testing::SizeIs(12));
  EXPECT_EQ(EvictedWorkloads(), theirs);
}

}  // namespace
}  // namespace rebalancer::e2e
