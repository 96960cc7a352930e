#include <array>
#include <iostream>
#include <random>

#include <fmt/format.h>

#include "harness/outage.h"
#include "packing/packing.h"

namespace rebalancer::e2e {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST_F(Packing, AFreedNodeIsKeptEmptyUntilAPodNeedsIt) {
  cluster().Add(Node("n1").Taint("theirs", "PreferNoSchedule"));
  cluster().Add(Node("n2"));
  cluster().Occupy("n2", "3");
  for (const char* name : {"a", "b"}) cluster().Place(Deployment(name).Requests("1"), {1, 0});
  Use({"ConsolidateNodes"});
  EXPECT_THAT(product().Call({"plan"}).out,
              testing::HasSubstr("Nodes that are freed: 1, with 8 cores and 32Gi"));
  EXPECT_THAT(Outcomes(product().Run()), ElementsAre("Gain", "Gain"));
  ExpectAtRest();
  EXPECT_THAT(Fenced(), ElementsAre("n1"));

  AddPending(Deployment("large").Requests("6"));
  EXPECT_THAT(Outcomes(product().Run()), IsEmpty());
  cluster().Settle();
  EXPECT_EQ(cluster().PerNode("large"), (Counts{1, 0}));
  EXPECT_EQ(Field<Json>(cluster().api().Get("/api/v1/nodes/n1"), "/spec/taints").size(), 1);
}

// 30 nodes of 304 cores in three zones, filled to 55% by the scheduler.
class HalfFullCluster : public Packing, public testing::WithParamInterface<uint32_t> {
 protected:
  static constexpr int kCores = 304;

  // Returns the millicores requested.
  int Fill() {
    std::mt19937 random(GetParam());
    for (int i = 0; i < 30; ++i) {
      Node node = Node(fmt::format("n{:02}", i)).Zone(std::string(1, "abc"[i % 3]));
      cores_.push_back(i < 8 ? 16 : 8);
      cluster().Add(i < 8 ? node.Allocatable("cpu", "16").Allocatable("memory", "64Gi") : node);
    }
    cluster().Add(
        Workload("apps/v1", "DaemonSet", "agent").Merge({{"spec", {{"replicas", nullptr}}}}));
    for (int i = 0; i < 3; ++i)
      cluster().Occupy(fmt::format("n{:02}", 10 * i + random() % 10), "100m");
    int millicores = 33 * 100;
    constexpr std::array kCpu = {100, 250, 250, 500, 500, 1000, 1500, 2000};
    constexpr std::array kReplicas = {1, 1, 2, 2, 3, 3, 4, 6, 8, 12};
    for (int i = 0; millicores < kCores * 550; ++i) {
      const std::string name = fmt::format("app{}", i);
      const int cpu = kCpu[random() % kCpu.size()];
      const int replicas =
          std::min(kReplicas[random() % kReplicas.size()], 1 + (kCores * 550 - millicores) / cpu);
      Workload workload = Deployment(name).Replicas(replicas).Requests(
          fmt::format("{}m", cpu), fmt::format("{}Mi", cpu << random() % 3));
      const uint32_t rule = random() % 8;
      if (rule == 0) workload.RequireApartFrom(name);
      if (rule == 1) workload.PreferApartFrom(name, 100);
      if (rule == 2) workload.HardSpread(kZoneKey);
      if (rule == 3) workload.SoftSpread(kZoneKey);
      if (random() % 10 < 3) cluster().Add(MaxUnavailable(name, 1));
      cluster().Add(workload);
      millicores += cpu * replicas;
    }
    cluster().Settle();
    return millicores;
  }

  Placement Observe() {
    Placement placement;
    for (const PodState& pod : cluster().Pods()) {
      if (pod.workload != "agent") ++placement[pod.workload][pod.node];
    }
    return placement;
  }

  int CoresInUse(const Placement& placement) const {
    std::set<std::string> used;
    for (const auto& [workload, by_node] : placement) {
      for (const auto& [node, count] : by_node) used.insert(node);
    }
    int cores = 0;
    for (const std::string& node : used) cores += cores_[std::stoi(node.substr(1))];
    return cores;
  }

  static int PairsSharingAZone(const std::map<std::string, int>& by_node) {
    std::array<int, 3> by_zone = {};
    for (const auto& [node, count] : by_node) by_zone.at(std::stoi(node.substr(1)) % 3) += count;
    int pairs = 0;
    for (const int count : by_zone) pairs += count * (count - 1) / 2;
    return pairs;
  }

  std::vector<int> cores_;
};

TEST_P(HalfFullCluster, OneRunFreesNearlyAllThatCouldGo) {
  // If pods were liquid, and the nodes that stay 90% full.
  const double bound = kCores - Fill() / 900.0;
  const Placement start = Observe();
  Use({"ConsolidateNodes"});
  product().patience = 10min;
  product().Run();
  ExpectAtRest();
  const Placement end = Observe();
  const int freed = CoresInUse(start) - CoresInUse(end);
  const int evictions = cluster().Evictions();
  std::cout << fmt::format(
      "seed {}: {} pods; freed {} cores of a bound of {:.0f}, by {} evictions\n", GetParam(),
      cluster().Pods().size(), freed, bound, evictions);
  EXPECT_GE(freed, 0.9 * bound);
  EXPECT_LE(evictions, 0.6 * freed);
  EXPECT_EQ(evictions, NetMoves(start, end));
  for (const auto& [workload, by_node] : start)
    EXPECT_LE(PairsSharingAZone(end.at(workload)), PairsSharingAZone(by_node)) << workload;
  EXPECT_THAT(Outcomes(product().Run()), IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Seed, HalfFullCluster, testing::Values(1),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(DISABLED_Seed, HalfFullCluster, testing::Values(2, 3),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace rebalancer::e2e
