#include "harness/fixture.h"

namespace rebalancer::e2e {
namespace {

class CleanUp : public ClusterTest {
 protected:
  // Makes a workload's pods older than the lifetime that the policy then has.
  std::vector<std::string> Expire(const std::string& workload) {
    product().policy = Policy({{"PodLifeTime", "{maxPodLifeTimeSeconds: 3600}"}});
    std::vector<std::string> expired;
    for (const PodState& pod : cluster().Pods(workload)) {
      cluster().Backdate(pod, 2h);
      expired.push_back(pod.id());
    }
    return expired;
  }
};

TEST_F(CleanUp, RenewsOldReplicasOneAtATime) {
  cluster().AddNodes(3);
  cluster().Place(Deployment("web"), {1, 1, 1});
  const std::vector<std::string> expired = Expire("web");
  cluster().kubelet().SetTiming("web", {.ready_after = 500ms});

  EXPECT_EQ(RunFourTimes(), 3);
  EXPECT_THAT(cluster().audit().Evicted(), testing::UnorderedElementsAreArray(expired));
  EXPECT_EQ(cluster().kubelet().History().FewestReady("web"), 2);
}

TEST_F(CleanUp, RemovesAFailedPodFromAOneNodeCluster) {
  cluster().AddNodes(1);
  cluster().Place(Deployment("web"), {1});
  const PodState failed = cluster().Pods("web")[0];
  cluster().Backdate(failed, 2h);
  cluster().api().Patch(failed.path() + "/status", R"({"status": {"phase": "Failed",
      "reason": "Evicted", "conditions": [{"type": "Ready", "status": "False"}]}})"_json);
  product().policy = Policy({{"RemoveFailedPods"}});

  EXPECT_EQ(RunFourTimes(), 1);
  EXPECT_EQ(cluster().api().Try(kube::Method::kGet, failed.path()), 404);
  EXPECT_EQ(cluster().PerNode("web"), Counts{1});
}

TEST_F(CleanUp, KeepsAnOldPodWhoseReplacementWouldPreempt) {
  cluster().AddNodes(2);
  cluster().Add(PriorityClass("high", 1000));
  cluster().Place(Deployment("web").Requests("1").Spec({{"priorityClassName", "high"}}), {1, 1});
  cluster().Place(Deployment("batch").Requests("3500m"), {2, 2});
  Expire("web");

  ExpectHeld("web", {"WouldPreempt"});
  EXPECT_EQ(cluster().PerNode("web"), (Counts{1, 1}));
  EXPECT_EQ(cluster().PerNode("batch"), (Counts{2, 2}));
}

}  // namespace
}  // namespace rebalancer::e2e
