#include <fmt/format.h>
#include <gmock/gmock.h>

#include "harness/product.h"
#include "profiles.h"

namespace rebalancer::e2e {
namespace {

using testing::HasSubstr;

constexpr int kPodsWatched = 48;

void AwaitWatching(const Process& verify) {
  WaitUntil("verify is watching", [&] {
    if (!verify.running()) throw std::runtime_error("verify exited: " + verify.err());
    return verify.err().find("Watching") != std::string::npos;
  });
}

// Creates all the pods at once, on nodes that are unevenly full.
Json VerifyBurst(Cluster& cluster, const Json& spec, const std::string& scheduler_config = "") {
  for (int i = 0; i < 8; ++i) {
    cluster.AddNodes(1);
    if (i % 2 == 1) cluster.Occupy(fmt::format("n{}", i + 1), std::to_string(i / 2 + 1), "8Gi");
  }
  const Product product = {.access = cluster.TokenAccess(), .scheduler_config = scheduler_config};
  Process verify = product.Start({"verify", fmt::format("--pods={}", kPodsWatched), "-o", "json"});
  AwaitWatching(verify);
  for (int i = 1; i <= kPodsWatched / 4; ++i) {
    cluster.Add(Deployment(fmt::format("app{}", i))
                    .Replicas(4)
                    .Requests(fmt::format("{}m", 50 * i), "700Mi")
                    .Spec(spec));
  }
  const Outcome outcome = verify.Wait();
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_THAT(cluster.audit().Writes(), testing::IsEmpty());
  Json report = outcome.json();
  EXPECT_EQ(report.at("pods"), kPodsWatched);
  std::cout << report.dump() << "\n";
  return report;
}

TEST(Verify, ConfirmsTheDefaultScheduler) {
  const Json report = VerifyBurst(ClusterWithSeveralProfiles(), Json::object());
  EXPECT_EQ(report.at("verdict"), "Matches") << report.dump(2);
}

TEST(Verify, NamesThePresetForASchedulerThatPacks) {
  const Json report = VerifyBurst(PackingCluster(), Json::object());
  EXPECT_EQ(report.at("verdict"), "PresetMatches") << report.dump(2);
  EXPECT_EQ(report.at("match"), "most-allocated");
  EXPECT_LT(Field<double>(report, "/profiles/0/telling/hitRate", 1), 0.5);
}

TEST(Verify, ConfirmsAConfigurationThatPacks) {
  const Json report = VerifyBurst(PackingCluster(), Json::object(), kPackingConfig);
  EXPECT_EQ(report.at("verdict"), "Matches") << report.dump(2);
}

TEST(Verify, NamesThePresetThatKnowsASecondScheduler) {
  const Json report = VerifyBurst(ClusterWithSeveralProfiles(), {{"schedulerName", kGkeScheduler}});
  EXPECT_EQ(Field(report, "/match"), "gke-optimize-utilization") << report.dump(2);
  EXPECT_EQ(Field<int>(report, "/profiles/0/unpredicted"), kPodsWatched);
}

TEST(Verify, ConcludesNothingFromPodsThatHadNoChoice) {
  const Json report =
      VerifyBurst(PackingCluster(), {{"nodeSelector", {{kHostKey, "n1"}}},
                                     {"containers", {{{"name", "main"}, {"image", "tiny"}}}}});
  EXPECT_EQ(Field<int>(report, "/profiles/0/hits"), kPodsWatched);
  EXPECT_EQ(report.at("verdict"), "TooFewPlacements");
}

TEST(Verify, ReportsWhenTimeIsUpOrWhenInterrupted) {
  const Product product = {.access = PackingCluster().TokenAccess()};
  EXPECT_THAT(product.Call({"verify", "--duration=200ms"}).out, HasSubstr("Cannot tell yet"));

  Process verify = product.Start({"verify", "-o", "yaml"});
  AwaitWatching(verify);
  const Outcome outcome = verify.Stop();
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("TooFewPlacements"));
}

}  // namespace
}  // namespace rebalancer::e2e
