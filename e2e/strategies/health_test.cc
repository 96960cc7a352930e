#include "harness/fixture.h"

namespace rebalancer::e2e {
namespace {

using testing::ElementsAre;

class Health : public ClusterTest {
 protected:
  void SetUp() override {
    cluster().AddNodes(2);
    cluster().Place(Deployment("web"), {2, 1});
    pods_ = cluster().Pods("web");
  }

  void SetStatus(size_t pod, const Json& status) {
    cluster().api().Patch(pods_[pod].path() + "/status", {{"status", status}});
  }

  static Json Restarted(int times) {
    return {{"containerStatuses", {{{"name", "main"}, {"restartCount", times}}}}};
  }

  std::vector<PodState> pods_;
};

TEST_F(Health, APodThatRestartsTooOftenGoesWhenItsBudgetAllows) {
  SetStatus(0, Restarted(5));
  SetStatus(1, Restarted(4));
  product().policy = Policy({{"RemovePodsHavingTooManyRestarts", "{podRestartThreshold: 5}"}});
  cluster().Add(MaxUnavailable("web", 0));
  ExpectHeld("web", {"BudgetForbids"});

  cluster().api().Delete(PathOf(MaxUnavailable("web", 0)));
  EXPECT_EQ(RunFourTimes(), 1);
  EXPECT_THAT(cluster().audit().Evicted(), ElementsAre(pods_[0].id()));
}

TEST_F(Health, AStuckPodGoesAlthoughItsWorkloadIsNotAtRest) {
  SetStatus(1, R"({"conditions": [{"type": "Ready", "status": "False"}], "containerStatuses": [
      {"name": "main", "state": {"waiting": {"reason": "ImagePullBackOff"}}}]})"_json);
  product().policy =
      Policy({{"PodLifeTime", "{maxPodLifeTimeSeconds: 600, states: [ImagePullBackOff]}"}});
  cluster().Backdate(pods_[0], 1h);
  ExpectNoMoves();

  cluster().Backdate(pods_[1], 1h);
  EXPECT_EQ(RunFourTimes(), 1);
  EXPECT_THAT(cluster().audit().Evicted(), ElementsAre(pods_[1].id()));
}

TEST_F(Health, OnlyFailedPodsOfTheGivenReasonAndAgeGo) {
  const auto failed = [](const char* reason) {
    return Json{{"phase", "Failed"},
                {"reason", reason},
                {"conditions", {{{"type", "Ready"}, {"status", "False"}}}}};
  };
  for (const size_t pod : {0, 1}) cluster().Backdate(pods_[pod], 2h);
  SetStatus(0, failed("OutOfcpu"));
  SetStatus(1, failed("Shutdown"));
  SetStatus(2, failed("OutOfcpu"));
  product().policy = Policy({{"RemoveFailedPods", "{reasons: [OutOfcpu]}"}});

  EXPECT_EQ(RunFourTimes(), 1);
  EXPECT_THAT(cluster().audit().Evicted(), ElementsAre(pods_[0].id()));
}

}  // namespace
}  // namespace rebalancer::e2e
