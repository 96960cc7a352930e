// Each case is held while the cluster shows that the replacement would fail, and moves once it
// would not.
#include "harness/fixture.h"

namespace rebalancer::e2e {
namespace {

class Replacement : public ClusterTest {
 protected:
  void SetUp() override { cluster().AddNodes(2); }

  void ExpectOneMove(const std::string& workload = "web") {
    EXPECT_EQ(RunFourTimes(), 1);
    EXPECT_EQ(cluster().PerNode(workload), (Counts{1, 1}));
    EXPECT_EQ(cluster().kubelet().History().FewestReady(workload), 1);
  }

  // The API server's own word, which the hold must agree with.
  void AwaitRefusalOfAPodLike(Workload pod) {
    const std::string pods = CollectionPath("v1", "Pod");
    WaitUntil("such a pod is refused", [&] {
      const auto reply = cluster().api().Send({.method = kube::Method::kPost,
                                               .path = pods,
                                               .query = {{"dryRun", "All"}},
                                               .body = pod.json().dump()});
      return reply.ok() && reply->status / 100 == 4;
    });
  }
};

TEST_F(Replacement, AReadWriteOnceDiskThatASiblingUses) {
  cluster().AddVolume("data", "a");
  cluster().Place(Deployment("web").Mount("data"), {2, 0});
  ExpectHeld("web", {"WouldNotStart"});

  cluster().api().Patch("/api/v1/persistentvolumes/data",
                        {{"spec", {{"accessModes", {"ReadWriteOnce", "ReadWriteMany"}}}}});
  ExpectOneMove();
}

TEST_F(Replacement, AConfigMapThatHasGone) {
  const Json volume = {{"name", "settings"}, {"configMap", {{"name", "settings"}}}};
  cluster().Place(Deployment("web").Spec({{"volumes", Json::array({volume})}}), {2, 0});
  EXPECT_THAT(HeldReasons(product().Run(), "web"), testing::ElementsAre("WouldNotStart"));
  EXPECT_EQ(cluster().Evictions(), 0);

  cluster().Add(Object("v1", "ConfigMap", "settings"));
  ExpectOneMove();
}

TEST_F(Replacement, AClassThatHasGone) {
  const Json classes = {PriorityClass("gold", 10), Object("node.k8s.io/v1", "RuntimeClass",
                                                          "sandbox", {{"handler", "runsc"}})};
  const Json names = {{"priorityClassName", "gold"}, {"runtimeClassName", "sandbox"}};
  for (const Json& one : classes) cluster().Add(one);
  cluster().Place(Deployment("web").Spec(names), {2, 0});
  for (const Json& one : classes) {
    cluster().api().Delete(PathOf(one));
    AwaitRefusalOfAPodLike(BarePod("probe").Spec(names));
    ExpectHeld("web", {"WouldBeRefused"});
    cluster().Add(one);
  }
  ExpectOneMove();
}

TEST_F(Replacement, AnAccountThatHasGone) {
  cluster().Place(Deployment("web").Spec({{"serviceAccountName", "web"}}), {2, 0});
  ExpectHeld("web", {"WouldBeRefused"});
  cluster().Add(Object("v1", "ServiceAccount", "web"));
  ExpectOneMove();
}

TEST_F(Replacement, ALimitRangeOrPodSecurityLevelThatCameLater) {
  cluster().Place(Deployment("web"), {2, 0});
  const Json range =
      Object("v1", "LimitRange", "sizes",
             R"({"spec": {"limits": [{"type": "Container", "default": {"cpu": "50m"}}]}})"_json);
  cluster().Add(range);
  AwaitRefusalOfAPodLike(BarePod("probe"));
  ExpectHeld("web", {"WouldBeRefused"});
  cluster().api().Delete(PathOf(range));

  const auto enforce = [&](const Json& level) {
    cluster().api().Patch(
        "/api/v1/namespaces/default",
        {{"metadata", {{"labels", {{"pod-security.kubernetes.io/enforce", level}}}}}});
  };
  enforce("restricted");
  AwaitRefusalOfAPodLike(BarePod("probe"));
  ExpectHeld("web", {"WouldBeRefused"});
  enforce("baseline");
  ExpectOneMove();
  enforce(nullptr);
}

TEST_F(Replacement, APodThatWasShrunkInPlace) {
  cluster().Add(PriorityClass("gold", 1000));
  cluster().Place(Deployment("web").Requests("3").Spec({{"priorityClassName", "gold"}}), {2, 0});
  for (const PodState& pod : cluster().Pods("web")) {
    Json spec = cluster().api().Get(pod.path())["spec"];
    spec["containers"][0]["resources"]["requests"]["cpu"] = "500m";
    cluster().api().Patch(pod.path() + "/resize", {{"spec", {{"containers", spec["containers"]}}}});
  }
  cluster().Occupy("n1", "6");
  cluster().Occupy("n2", "6");
  ExpectHeld("web", {"WouldPreempt"});

  cluster().api().Delete(PathOf(BarePod("resident-n2").json()));
  ExpectOneMove();
}

TEST_F(Replacement, AGateInTheTemplate) {
  cluster().SetCordon("n2", true);
  cluster().Add(Deployment("web").Replicas(2).Spec(
      R"({"schedulingGates": [{"name": "example.com/approve"}]})"_json));
  WaitUntil("both pods exist", [&] { return cluster().Pods("web").size() == 2; });
  for (const PodState& pod : cluster().Pods("web"))
    cluster().api().Patch(pod.path(), {{"spec", {{"schedulingGates", nullptr}}}});
  cluster().Settle();
  cluster().SetCordon("n2", false);
  ASSERT_EQ(cluster().PerNode("web"), (Counts{2, 0}));
  ExpectHeld("web", {"WouldStayPending"});

  // Without the template, only its edited spec gives the pod away.
  product().access = cluster().AccessWithRules("no-owners", R"([
      {"apiGroups": ["", "policy"], "resources": ["*"], "verbs": ["*"]}])"_json);
  ExpectHeld("web", {"CannotTell"});
}

TEST_F(Replacement, AQuotaWithoutRoomForOneMorePod) {
  UseOwnCluster({.more_controllers = {"resourcequota"}});
  cluster().AddNodes(2);
  for (const char* name : {"api", "web"}) cluster().Place(Deployment(name), {2, 0});
  const Json quota = cluster().api().Create(Object("v1", "ResourceQuota", "full"));
  const auto allow = [&](const char* pods) {
    cluster().api().Patch(PathOf(quota), {{"spec", {{"hard", {{"pods", pods}}}}}});
    WaitUntil("the quota is counted", [&] {
      return Field(cluster().api().Get(PathOf(quota)), "/status/hard/pods") == pods;
    });
  };
  allow("4");
  AwaitRefusalOfAPodLike(BarePod("probe"));
  ExpectHeld("web", {"WouldStayPending"});

  // With room for one, the second move waits until the first victim has gone.
  allow("5");
  cluster().kubelet().SetTiming("", {.gone_after = 2s});
  EXPECT_EQ(RunFourTimes(), 2);
  for (const Json& event : cluster().api().List(CollectionPath("v1", "Event")))
    EXPECT_NE(event.at("reason"), "FailedCreate");
}

TEST_F(Replacement, ASiblingThatKeepsCrashing) {
  cluster().Place(Deployment("web"), {2, 0});
  const PodState crasher = cluster().Pods("web").at(0);
  const auto report = [&](Time ready_since) {
    Json status = cluster().api().Get(crasher.path())["status"];
    for (Json& condition : status["conditions"])
      condition["lastTransitionTime"] = FormatTime(ready_since);
    status["containerStatuses"][0] = {
        {"name", cluster().api().Get(crasher.path())["spec"]["containers"][0]["name"]},
        {"ready", true},
        {"restartCount", 40}};
    cluster().api().Patch(crasher.path() + "/status", {{"status", status}});
  };
  report(Now() - 1s);
  ExpectHeld("web", {"ReplicasOnTheirWay"});
  report(Now() - 11min);
  ExpectOneMove();
}

TEST_F(Replacement, ANodeOfAnotherArchitectureOrWithAFault) {
  cluster().Update(Node("n1").Label("kubernetes.io/arch", "amd64"));
  cluster().Update(Node("n2").Label("kubernetes.io/arch", "arm64"));
  cluster().Place(Deployment("web"), {2, 0});
  ExpectHeld("web", {"WouldNotStart"});

  const Node mended = Node("n2").Label("kubernetes.io/arch", "amd64");
  Json conditions = mended.json()["status"]["conditions"];
  conditions.push_back({{"type", "KernelDeadlock"}, {"status", "True"}});
  cluster().Update(Node(mended).Merge({{"status", {{"conditions", conditions}}}}));
  ExpectHeld("web", {"UnsettledNode"});
  cluster().Update(mended);
  ExpectOneMove();
}

}  // namespace
}  // namespace rebalancer::e2e
