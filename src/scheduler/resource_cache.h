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
  std::vector<uint32_t> load_versions;
  bool balances = false;
};

// Most pods ask for one of a few amounts, and a move changes two nodes: only those are redone.
class ResourceCache {
 public:
  // Valid until the next call.
  const ResourceVerdicts& For(const Cycle& cycle);

 private:
  std::map<std::pair<const Profile*, cluster::Demand>, ResourceVerdicts> verdicts_;
  std::vector<cluster::NodeId> stale_;
};

}  // namespace rebalancer::scheduler
