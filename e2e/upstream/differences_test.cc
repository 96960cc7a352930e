#include "side_by_side.h"

namespace rebalancer::e2e {
namespace {

// Each test plans with the product, and then lets upstream evict from that same cluster.
class Compared : public SideBySide {
 protected:
  struct Evictions {
    int upstream;
    int ours;
  };

  void ExpectSame(const std::vector<Plugin>& plugins, int evictions) {
    Expect(plugins, {evictions, evictions});
  }

  // `topic` is the first cell of the row in docs/migration.md that explains it.
  void ExpectDifference(const std::string& topic, const std::vector<Plugin>& plugins,
                        Evictions expected) {
    const std::string page = ReadFile(SourcePath("docs/migration.md"));
    EXPECT_NE(page.find("\n| " + topic + " |"), std::string::npos) << "undocumented: " << topic;
    Expect(plugins, expected);
  }

  const Plugin duplicates_ = {"RemoveDuplicates"};
  const Plugin taints_ = {"RemovePodsViolatingNodeTaints"};
  const Plugin apart_ = {"RemovePodsViolatingInterPodAntiAffinity"};
  const Plugin spread_ = {"RemovePodsViolatingTopologySpreadConstraint"};
  const Plugin preferred_ = {
      "RemovePodsViolatingNodeAffinity",
      "{nodeAffinityType: [preferredDuringSchedulingIgnoredDuringExecution]}"};
  const Plugin low_ = {"LowNodeUtilization",
                       "{thresholds: {cpu: 20}, targetThresholds: {cpu: 50}}"};
  const Plugin high_ = {"HighNodeUtilization", "{thresholds: {cpu: 20}}"};
  const Plugin running_ = {"PodLifeTime", "{states: [Running]}"};

 private:
  void Expect(const std::vector<Plugin>& plugins, Evictions expected) {
    product().policy = Policy(plugins);
    cluster().Settle();
    const Json plan = product().Plan();
    EXPECT_EQ(plan.at("moves").size(), expected.ours) << plan.dump(2);
    const std::string log = RunUpstream();
    EXPECT_EQ(cluster().Evictions(), expected.upstream) << log;
  }
};

TEST_F(Compared, Duplicates) {
  cluster().AddNodes(3);
  cluster().Place(Deployment("web"), {3, 0, 0});
  ExpectSame({duplicates_}, 2);
}

TEST_F(Compared, Taints) {
  cluster().Add(Node("old").Taint("retiring"));
  cluster().Add(Node("new"));
  cluster().Place(Deployment("web"), {2, 1});
  ExpectSame({taints_}, 2);
}

TEST_F(Compared, RequiredAntiAffinity) {
  cluster().AddNodes(3);
  cluster().Place(Deployment("web").RequireApartFrom("web"), {2, 1, 0});
  ExpectSame({apart_}, 1);
}

TEST_F(Compared, RequiredNodeAffinity) {
  cluster().AddNodes(2);
  cluster().Place(Deployment("web").RequireNodes(kHostKey, "In", "n2"), {2, 1});
  ExpectSame({{"RemovePodsViolatingNodeAffinity",
               "{nodeAffinityType: [requiredDuringSchedulingIgnoredDuringExecution]}"}},
             2);
}

TEST_F(Compared, HardSpread) {
  for (const char* zone : {"a", "b"}) cluster().AddNodes(1, zone);
  cluster().Place(Deployment("web").HardSpread(kZoneKey), {4, 0});
  ExpectSame({spread_}, 2);
}

TEST_F(Compared, AnOverusedNode) {
  cluster().AddNodes(2);
  cluster().Place(Deployment("web").Requests("1"), {7, 0});
  ExpectSame({low_}, 3);
}

TEST_F(Compared, NoRoomElsewhere) {
  cluster().Add(Node("old").Taint("retiring"));
  cluster().Add(Node("small").Allocatable("cpu", "100m"));
  cluster().Place(Deployment("web"), {3, 0});
  ExpectDifference("Room for the replacement", {taints_, {"DefaultEvictor", "{nodeFit: true}"}},
                   {.upstream = 3, .ours = 1});
}

TEST_F(Compared, APodThatWouldComeBack) {
  cluster().AddNodes(2);
  cluster().Place(Deployment("web").PreferNodes(100, kHostKey, "In", "n1"), {2, 0});
  ExpectDifference("When a pod is evicted", {duplicates_}, {.upstream = 1, .ours = 0});
}

TEST_F(Compared, ABudgetOfOne) {
  cluster().AddNodes(3);
  cluster().Place(Deployment("web"), {6, 0, 0});
  cluster().Add(MaxUnavailable("web", 1));
  cluster().kubelet().SetTiming("web", {.ready_after = kNever});
  ExpectDifference("A spent budget", {duplicates_}, {.upstream = 1, .ours = 4});
}

TEST_F(Compared, ALastReplica) {
  cluster().AddNodes(2);
  cluster().Place(Deployment("web").PreferNodes(100, kHostKey, "In", "n2"), {1, 0});
  ExpectDifference("The last Ready replica", {preferred_}, {.upstream = 1, .ours = 0});
}

TEST_F(Compared, AJob) {
  cluster().AddNodes(2);
  cluster().Place(Job("batch"), {2, 0});
  ExpectDifference("Jobs and operators' pods", {duplicates_}, {.upstream = 1, .ours = 0});
}

TEST_F(Compared, AnUnreadySibling) {
  cluster().AddNodes(2);
  cluster().Place(Deployment("web"), {1, 1});
  SetStatus(cluster().Pods("web")[0], NotReady("Running"));
  cluster().api().Patch(cluster().Pods("web")[1].path(),
                        {{"metadata", {{"labels", {{"renew", "yes"}}}}}});
  ExpectDifference(
      "Workloads that are not at rest",
      {{"PodLifeTime", "{states: [Running], labelSelector: {matchLabels: {renew: 'yes'}}}"}},
      {.upstream = 1, .ours = 0});
}

TEST_F(Compared, EvictFalse) {
  cluster().AddNodes(2);
  cluster().Place(
      Deployment("web").EmptyDir().Annotate("descheduler.alpha.kubernetes.io/evict", "false"),
      {2, 0});
  ExpectDifference("`evict: \"false\"`", {duplicates_}, {.upstream = 1, .ours = 0});
}

TEST_F(Compared, DoNotDisrupt) {
  cluster().AddNodes(2);
  cluster().Place(Deployment("web").Annotate("karpenter.sh/do-not-disrupt", "true"), {1, 0});
  ExpectDifference("Autoscalers' annotations", {running_}, {.upstream = 1, .ours = 0});
}

TEST_F(Compared, APriorityThresholdWithoutTheCriticalPodsProtection) {
  cluster().AddNodes(2);
  cluster().Add(PriorityClass("high", 1000));
  cluster().Place(Deployment("web").Spec({{"priorityClassName", "high"}}), {2, 0});
  ExpectDifference(
      "`priorityThreshold`",
      {duplicates_,
       {"DefaultEvictor", "{evictSystemCriticalPods: true, priorityThreshold: {value: 10}}"}},
      {.upstream = 1, .ours = 0});
}

TEST_F(Compared, PodsWithoutPdb) {
  cluster().AddNodes(2);
  cluster().Place(Deployment("web"), {2, 0});
  cluster().Add(MaxUnavailable("web", 1));
  ExpectDifference("`PodsWithoutPDB`",
                   {duplicates_, {"DefaultEvictor", "{ignorePodsWithoutPDB: true}"}},
                   {.upstream = 0, .ours = 1});
}

TEST_F(Compared, ProtectedReplicasCount) {
  for (const char* zone : {"a", "b"}) cluster().AddNodes(1, zone);
  cluster().Place(StatefulSet("db").HardSpread(kZoneKey), {2, 2});
  for (const PodState& pod : cluster().Pods("db")) {
    if (pod.node == "n1") cluster().Backdate(pod, 2h);
  }
  ExpectDifference("Which replicas count", {spread_, {"DefaultEvictor", "{minPodAge: 1h}"}},
                   {.upstream = 1, .ours = 0});
}

TEST_F(Compared, PreferredAntiAffinity) {
  cluster().AddNodes(3);
  cluster().Place(Deployment("web").PreferApartFrom("web", 1), {2, 1, 0});
  ExpectDifference("Preferred anti-affinity", {apart_}, {.upstream = 0, .ours = 1});
}

TEST_F(Compared, APreferredNodeThatCannotBeUsed) {
  cluster().AddNodes(1);
  cluster().Add(Node("n2").Taint("reserved"));
  cluster().Place(Deployment("web").PreferNodes(100, kHostKey, "In", "n2"), {2, 0});
  ExpectDifference("Preferred node affinity", {preferred_}, {.upstream = 2, .ours = 0});
}

TEST_F(Compared, APodThatWouldOverloadItsReceiver) {
  cluster().AddNodes(2);
  cluster().Occupy("n2", "1");
  cluster().Place(Deployment("web").Requests("3500m"), {2, 0});
  ExpectDifference("LowNodeUtilization", {low_}, {.upstream = 1, .ours = 0});
}

TEST_F(Compared, ANodeThatCannotBeEmptied) {
  cluster().AddNodes(2);
  cluster().Occupy("n1", "4");
  cluster().Occupy("n2", "100m");
  cluster().Place(Deployment("web"), {1, 1});
  ExpectDifference("HighNodeUtilization", {high_}, {.upstream = 1, .ours = 0});
}

TEST_F(Compared, OneNode) {
  cluster().AddNodes(1);
  cluster().Place(Deployment("web"), {1});
  SetStatus(cluster().Pods("web")[0], NotReady("Failed"));
  ExpectDifference("A cluster of one node", {{"RemoveFailedPods", "{minPodLifetimeSeconds: 0}"}},
                   {.upstream = 0, .ours = 1});
}

}  // namespace
}  // namespace rebalancer::e2e
