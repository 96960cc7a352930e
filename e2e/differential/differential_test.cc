#include <cstdlib>
#include <iostream>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "harness/files.h"
#include "harness/product.h"
#include "rebalancer/policy/policy.h"
#include "round.h"

namespace rebalancer::e2e {
namespace {

int Setting(const char* name, int fallback) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::stoi(value) : fallback;
}

TEST(Differential, FeasibleNodesAndScoresEqualTheSchedulers) {
  const std::string profiles = SourcePath("e2e/differential/profiles.yaml");
  const Result<policy::Policy> policy = policy::LoadPolicy({.scheduler_config = profiles});
  ASSERT_TRUE(policy.ok()) << policy.status();
  const scheduler::Config& config = policy->settings.scheduler;
  std::vector<std::string> schedulers = {"default-scheduler", "default-scheduler"};
  for (const scheduler::Profile& profile : config.profiles)
    schedulers.push_back(profile.scheduler_name);

  ControlPlane control_plane({.scheduler_config = ReadFile(profiles), .scheduler_log = true});
  for (const Json& object : CommonObjects()) control_plane.api().Create(object);
  control_plane.api().TakeCreated();
  const std::string git_version = control_plane.api().Get("/version").at("gitVersion");
  const scheduler::KubernetesVersion version = scheduler::ChooseVersion(git_version).version;

  // Ties are random, so runs differ. One that has been unlucky with a feature goes on for a while.
  const int wanted = Setting("E2E_PLACEMENTS", 400);
  Results results = {FeatureTally(version)};
  const auto enough = [&] {
    return results.total >= (results.features.Idle().empty() ? wanted : wanted + 1500);
  };
  for (int seed = Setting("E2E_SEED", 1); !enough() && results.unequal < 10; ++seed) {
    SCOPED_TRACE(fmt::format("E2E_SEED={}", seed));
    Dice dice(seed);
    const Scenario scenario =
        RandomScenario({dice, version.minor, schedulers}, fmt::format("s{}", seed));
    Round(control_plane, config, dice, results).Play(scenario, /*evictions=*/50);
    std::cout << fmt::format("seed {}: {} placements so far", seed, results.total) << std::endl;
  }

  std::cout << results.features.Table() << fmt::format("\n{:<60}PLACEMENTS\n", "OCCASION");
  for (const auto& [occasion, count] : results.placements)
    std::cout << fmt::format("{:<60}{}\n", occasion, count);
  std::cout << fmt::format("\n{}: {} of {} placements equal, {} of them scored; {} left waiting\n",
                           git_version, results.total - results.unequal, results.total,
                           results.scored, results.left_waiting);
  EXPECT_THAT(results.features.Idle(), testing::IsEmpty());
}

}  // namespace
}  // namespace rebalancer::e2e
