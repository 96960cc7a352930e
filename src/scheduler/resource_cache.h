#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "plugins.h"

namespace rebalancer::scheduler {

// NodeResourcesFit and BalancedAllocation on every node, for one Demand.
struct ResourceVerdicts {
  cluster::NodeSet fitting;
  ScoreByNode fit;
  ScoreByNode balance;  // 0 unless `balances`.
  bool balances = false;
  uint64_t as_of = 0;  // By the cache's clock.
};

// Most pods ask for one of a few amounts, and a move changes two nodes: only those are redone.
class ResourceCache {
 public:
  // Valid until the next call.
  const ResourceVerdicts& For(const Cycle& cycle);

 private:
  void NoteChanges(const cluster::Cluster& cluster);
  void FindStale(uint64_t as_of);

  std::map<std::pair<const Profile*, cluster::Demand>, ResourceVerdicts> verdicts_;
  uint64_t clock_ = 0;
  std::vector<uint32_t> load_versions_;
  // When each node's load last changed, and the latest of each run of nodes.
  std::vector<uint64_t> changed_;
  std::vector<uint64_t> run_changed_;
  std::vector<cluster::NodeId> stale_;
};

}  // namespace rebalancer::scheduler
