#include "harness/fixture.h"

namespace rebalancer::e2e {
namespace {

using WorkloadState = ClusterTest;

TEST_F(WorkloadState, WaitsForARolloutToEnd) {
  cluster().AddNodes(2);
  Workload web = Deployment("web").Merge(
      R"({"spec": {"strategy": {"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}}}})"_json);
  cluster().Place(web, {2, 0});
  cluster().kubelet().SetTiming("web", {.ready_after = kNever});
  cluster().SetCordon("n2", true);
  cluster().api().Patch(PathOf(web.json()), web.Replicas(2).Annotate("release", "2").json());
  cluster().Settle();
  cluster().SetCordon("n2", false);
  ASSERT_EQ(cluster().PerNode("web"), (Counts{3, 0}));
  ExpectHeld("web", {"RollingOut"});

  cluster().SetCordon("n2", true);
  cluster().kubelet().SetTiming("web", {});
  WaitUntil("the rollout has ended", [&] {
    const Json status = cluster().api().Get(PathOf(web.json()))["status"];
    return status["replicas"] == 2 && status["updatedReplicas"] == 2;
  });
  cluster().Settle();
  cluster().SetCordon("n2", false);

  EXPECT_EQ(RunFourTimes(), 1);
  EXPECT_EQ(cluster().PerNode("web"), (Counts{1, 1}));
}

TEST_F(WorkloadState, WaitsUntilReplicasAreReady) {
  cluster().AddNodes(2);
  cluster().kubelet().SetTiming("web", {.ready_after = kNever});
  cluster().Place(Deployment("web"), {2, 0});
  ExpectHeld("web", {"ReplicasOnTheirWay"});

  cluster().kubelet().SetTiming("web", {});

  EXPECT_EQ(RunFourTimes(), 1);
  EXPECT_EQ(cluster().PerNode("web"), (Counts{1, 1}));
}

TEST_F(WorkloadState, TakesEvictFalseAsNoConsent) {
  cluster().AddNodes(2);
  cluster().Place(
      Deployment("web").EmptyDir().Annotate("descheduler.alpha.kubernetes.io/evict", "false"),
      {2, 0});

  ExpectHeld("web", {"Protected"});
  EXPECT_EQ(cluster().PerNode("web"), (Counts{2, 0}));
}

TEST_F(WorkloadState, DoesNotUpgradeAnOnDeleteStatefulSet) {
  cluster().AddNodes(2);
  Workload db =
      StatefulSet("db").Merge(R"({"spec": {"updateStrategy": {"type": "OnDelete"}}})"_json);
  cluster().Place(db, {2, 0});
  cluster().api().Patch(PathOf(db.json()), db.Replicas(2).Annotate("release", "2").json());

  ExpectHeld("db", {"CannotTell"});
  EXPECT_EQ(cluster().PerNode("db"), (Counts{2, 0}));
}

}  // namespace
}  // namespace rebalancer::e2e
