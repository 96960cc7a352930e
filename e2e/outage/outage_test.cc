#include "harness/outage.h"

#include <cstdlib>
#include <iostream>

#include <fmt/format.h>

#include "harness/fixture.h"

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
};

TEST_P(AfterAnOutage, OneRunRepairsTheClusterWithoutWaste) {
  const int nodes = NodeCount();
  Cluster& cluster = EmptyCluster();
  const Outage outage(cluster, nodes, GetParam());
  const Placement start = outage.Observe();
  const Excess before = outage.ExcessOf(start);
  std::cout << fmt::format(
                   "seed {}: {} nodes, {} workloads, {} pods; excess on nodes {}, in zones {}",
                   GetParam(), nodes, start.size(), cluster.Pods().size(), before.nodes,
                   before.zones)
            << std::endl;
  ASSERT_GT(before.zones, nodes);
  cluster.kubelet().SetTiming("", {.ready_after = 100ms});

  const std::chrono::seconds allowed = nodes * 10s;
  const Product product = {.access = cluster.TokenAccess(), .policy = BuiltInPolicyAtFullSpeed(), .patience = allowed + kPatience};
  const auto run = [&] {
    product.Run({fmt::format("--timeout={}s", allowed.count())});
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
  EXPECT_LE(after.zones * 10, before.zones);
  EXPECT_LE(wasted * 50, evictions);
  EXPECT_GE(gains * 50, evictions * 49);
  EXPECT_EQ(pending, 0);
  EXPECT_LE(after.nodes * 10, before.nodes);
  if (nodes <= Outage::kLargestFullyScored) {
    EXPECT_EQ(second_run, 0);
  }
  for (const auto& [workload, placement] : start) {
    EXPECT_LE(history.MostInFlight(workload), 1) << workload;
  }
}

INSTANTIATE_TEST_SUITE_P(Seed, AfterAnOutage, testing::Values(1, 2, 3),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace rebalancer::e2e
