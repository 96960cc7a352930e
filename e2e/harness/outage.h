#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "harness/cluster.h"

namespace rebalancer::e2e {

// Replicas by workload and node.
using Placement = std::map<std::string, std::map<std::string, int>>;

// Replicas above an even share, among the workloads that are free to spread.
struct Excess {
  int nodes = 0;
  int zones = 0;
};

// A seeded cluster of three zones after an outage: two mixed workloads and eleven pods a node,
// scheduled while one zone and some other nodes were cordoned, and all of those open again. Above
// kLargestFullyScored nodes, Deployments and their pods are written straight to etcd to save time,
// with some replicas doubled up on a node.
class Outage {
 public:
  // Above this many nodes the scheduler scores only a sample.
  static constexpr int kLargestFullyScored = 100;

  // The API server injects sidecars, for which it needs these options and version 1.34 or later.
  static ControlPlaneOptions Options();

  Outage(Cluster& cluster, int nodes, uint32_t seed);

  const std::string& lost_zone() const { return lost_zone_; }
  Placement Observe() const;
  Excess ExcessOf(const Placement& placement) const;
  // How many of the moves, replayed from `start`, left their workload better spread.
  int CountGains(Placement start, const std::vector<ObservedMove>& moves) const;

 private:
  struct Traits {
    bool free_to_spread = true;
    bool declares_hosts = false;  // Then sharing a node weighs more than sharing a zone.
  };

  void AddWorkloads(int count, uint32_t seed);
  void Store(const Workload& deployment, std::mt19937& random, std::vector<Json>& objects);
  std::map<std::string, int> ByZone(const std::map<std::string, int>& by_node) const;

  Cluster& cluster_;
  std::string lost_zone_;
  std::map<std::string, std::string> zone_of_;
  std::map<std::string, Traits> workloads_;
  std::map<std::string, std::deque<std::string>> open_nodes_;  // By zone, next in turn first.
};

// The fewest moves that lead from one placement to the other.
int NetMoves(const Placement& before, const Placement& after);

}  // namespace rebalancer::e2e
