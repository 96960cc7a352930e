#include "harness/outage.h"

#include <cstdlib>
#include <iostream>

#include <fmt/format.h>

#include "harness/fixture.h"
#include "harness/steering.h"

namespace rebalancer::e2e {
namespace {

int NodeCount() {
  const char* count = std::getenv("E2E_OUTAGE_NODES");
  return count != nullptr ? std::stoi(count) : 27;
}

class AfterAnOutage : public testing::TestWithParam<uint32_t> {
 protected:
  static Cluster& EmptyCluster() {
    static Cluster cluster(Outage::Options());
    cluster.Wipe();
    return cluster;
  }

  struct Repair {
    Excess before;
    Excess after;
    int evictions;
    int wasted;
    int second_run;
    SteeredLandings steered;
  };

  // Runs twice, and expects what holds with and without steering.
  static Repair RunOn(Cluster& cluster, const Outage& outage, Product product);
};

AfterAnOutage::Repair AfterAnOutage::RunOn(Cluster& cluster, const Outage& outage,
                                           Product product) {
  const int nodes = NodeCount();
  const Placement start = outage.Observe();
  const Excess before = outage.ExcessOf(start);
  std::cout << fmt::format(
                   "seed {}: {} nodes, {} workloads, {} pods; excess on nodes {}, in zones {}",
                   GetParam(), nodes, start.size(), cluster.Pods().size(), before.nodes,
                   before.zones)
            << std::endl;
  EXPECT_GT(before.zones, nodes);
  cluster.kubelet().SetTiming("", {.ready_after = 100ms});

  const std::chrono::seconds allowed = nodes * 10s;
  product.patience = allowed + kPatience;
  std::vector<Json> reports;
  const auto run = [&] {
    reports.push_back(product.Run({fmt::format("--timeout={}s", allowed.count())}));
    EXPECT_TRUE(Eventually([&] { return cluster.Unsettled().empty(); })) << cluster.Unsettled();
    return cluster.Evictions();
  };
  const int evictions = run();
  const Placement end = outage.Observe();
  const Excess after = outage.ExcessOf(end);
  const int wasted = evictions - NetMoves(start, end);
  const PodHistory history = cluster.kubelet().History();
  const int gains = outage.CountGains(start, history.Moves());
  const size_t pending = cluster.Pending().size();
  const int second_run = run() - evictions;

  std::cout << fmt::format(
                   "seed {}: excess on nodes {} -> {}, in zones {} -> {}; {} evictions, {} wasted, "
                   "{} gains ({:.1f}%); {} Pending; second run {}",
                   GetParam(), before.nodes, after.nodes, before.zones, after.zones, evictions,
                   wasted, gains, 100.0 * gains / std::max(evictions, 1), pending, second_run)
            << std::endl;
  EXPECT_GE(gains * 50, evictions * 49);
  EXPECT_EQ(pending, 0);
  for (const auto& [workload, placement] : start) {
    EXPECT_LE(history.MostInFlight(workload), 1) << workload;
  }
  return {before, after, evictions, wasted, second_run, SteeredLandings::Of(reports.front())};
}

TEST_P(AfterAnOutage, OneRunRepairsTheClusterWithoutWaste) {
  Cluster& cluster = EmptyCluster();
  const Outage outage(cluster, NodeCount(), GetParam());
  const Repair repair = RunOn(
      cluster, outage, {.access = cluster.TokenAccess(), .policy = BuiltInPolicyAtFullSpeed()});
  EXPECT_LE(repair.after.zones * 10, repair.before.zones);
  EXPECT_LE(repair.after.nodes * 10, repair.before.nodes);
  EXPECT_LE(repair.wasted * 50, repair.evictions);
  if (NodeCount() <= Outage::kLargestFullyScored) {
    EXPECT_EQ(repair.second_run, 0);
  }
}

using SteeredAfterAnOutage = AfterAnOutage;

TEST_P(SteeredAfterAnOutage, OneRunRepairsAllThoughANodeHasJustJoinedTheEmptyZone) {
  Cluster& cluster = EmptyCluster();
  const Outage outage(cluster, NodeCount(), GetParam());
  cluster.Add(
      Node("joined").Zone(outage.lost_zone()).Allocatable("cpu", "64").ReadySince(Now() + 2h));
  const Repair repair = RunOn(
      cluster, outage,
      {.access = InstallSteering(cluster), .policy = BuiltInPolicyAtFullSpeed("steer: true")});
  std::cout << fmt::format("{} of {} steered moves landed as planned\n", repair.steered.as_planned,
                           repair.steered.moves);
  EXPECT_LE(repair.after.zones * 100, repair.before.zones);
  EXPECT_LE(repair.after.nodes * 100, repair.before.nodes);
  EXPECT_LE(repair.wasted * 200, repair.evictions);
  EXPECT_EQ(repair.second_run, 0);
  EXPECT_GE(repair.steered.as_planned * 1000, repair.evictions * 995);
}

INSTANTIATE_TEST_SUITE_P(Seed, SteeredAfterAnOutage, testing::Values(1),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(DISABLED_Seed, SteeredAfterAnOutage, testing::Values(2, 3),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Seed, AfterAnOutage, testing::Values(1, 2, 3),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace rebalancer::e2e
