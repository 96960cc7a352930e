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
  std::vector<int64_t> weighted_scores;  // By node; meaningful where the pod fits.
  std::vector<uint32_t> load_versions;
};

// Most pods ask for one of a few amounts, and a move changes two nodes: only those are redone.
class ResourceCache {
 public:
  // Valid until the next call.
  const ResourceVerdicts& For(const Cycle& cycle);

 private:
  std::map<std::pair<const Profile*, cluster::Demand>, ResourceVerdicts> verdicts_;
};

}  // namespace rebalancer::scheduler
