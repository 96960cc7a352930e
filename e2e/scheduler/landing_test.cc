#include <gmock/gmock.h>

#include "harness/policy.h"
#include "harness/product.h"
#include "harness/scheduler_log.h"
#include "profiles.h"

namespace rebalancer::e2e {
namespace {

// Every pod must leave n1, for the half-full n2 or the empty n3.
class Landings : public testing::Test {
 protected:
  static void AddNodes(Cluster& cluster) {
    cluster.AddNodes(3);
    cluster.Occupy("n2", "4", "16Gi");
  }

  // Where each pod landed, by its workload.
  static Json Run(Cluster& cluster, const std::string& scheduler_config) {
    cluster.Update(Node("n1").Taint("retired"));
    const Product product = {.access = cluster.TokenAccess(),
                             .policy = Policy({{"RemovePodsViolatingNodeTaints"},
                                               {"DefaultEvictor", "{minReplicas: 1}"}}),
                             .scheduler_config = scheduler_config};
    const Json report = product.Run();
    Json landings = Json::object();
    for (const Json& move : report.at("moves")) {
      EXPECT_EQ(move.at("to"), Json::array({move.at("landed")})) << move.dump();
      EXPECT_EQ(move.at("confidence"), 1);
    }
    for (const ObservedMove& move : cluster.kubelet().History().Moves())
      landings[move.workload] = move.to;
    EXPECT_EQ(landings.size(), report.at("moves").size());
    return landings;
  }
};

TEST_F(Landings, AreAsPredictedUnderAPackingProfile) {
  Cluster& cluster = PackingCluster();
  AddNodes(cluster);
  cluster.PlaceOn(Deployment("web"), {"n1"});
  EXPECT_EQ(Run(cluster, kPackingConfig), (Json{{"web", "n2"}}));
}

TEST_F(Landings, AreAsPredictedUnderTwoProfiles) {
  Cluster& cluster = ClusterWithSeveralProfiles();
  AddNodes(cluster);
  cluster.PlaceOn(Deployment("web"), {"n1"});
  cluster.PlaceOn(Deployment("batch").Spec({{"schedulerName", kGkeScheduler}}), {"n1"});
  EXPECT_EQ(Run(cluster, kSeveralProfilesConfig), (Json{{"web", "n3"}, {"batch", "n2"}}));
}

// With no gate to hold the replacement back, so this also shows that the victim is still there.
TEST(Explain, GivesTheScoresThatTheSchedulerThenLogs) {
  Cluster& cluster = ClusterWithSeveralProfiles();
  cluster.AddNodes(2, "a");
  cluster.Add(Node("n3").Zone("b").Taint("spot", "PreferNoSchedule"));
  cluster.Add(Node("n4").Zone("b").Taint("retired"));
  cluster.Occupy("n2", "3", "1Gi");
  cluster.Place(Deployment("web")
                    .Requests("1", "2Gi")
                    .PreferApartFrom("web", 10)
                    .PreferNodes(5, kZoneKey, "In", "b"),
                {2, 1, 0, 0});
  cluster.kubelet().SetTiming("web", {.gone_after = kNever});
  const PodState victim = cluster.Pods("web").front();

  const Outcome outcome =
      Product{.access = cluster.TokenAccess()}.Call({"explain", "pod", victim.id(), "-o", "json"});
  ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
  const Json explanation = outcome.json();
  ScoreSheet explained;
  for (const Json& node : explanation.at("nodes")) {
    if (node.at("feasible") == false) continue;
    auto& scores = explained[node.at("name")];
    node.at("scores").get_to(scores);
    std::erase_if(scores, [](const auto& score) { return score.second == 0; });
  }

  SchedulerLog log(cluster);
  std::set<std::string> before;
  for (const PodState& pod : cluster.Pods("web")) before.insert(pod.id());
  cluster.api().Post(victim.path() + "/eviction", Object("policy/v1", "Eviction", victim.name));
  std::string replacement;
  WaitUntil("the replacement is bound", [&] {
    for (const PodState& pod : cluster.Pods("web")) {
      if (!before.contains(pod.id()) && !pod.node.empty()) replacement = pod.id();
    }
    return !replacement.empty();
  });
  EXPECT_EQ(explained.size(), 3);
  EXPECT_EQ(explained, log.Take(replacement));
}

}  // namespace
}  // namespace rebalancer::e2e
