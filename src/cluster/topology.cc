#include "rebalancer/cluster/topology.h"

#include <algorithm>
#include <limits>

namespace rebalancer::cluster {

int32_t DomainCounts::Min(const Domains& domains) const {
  int32_t min = std::numeric_limits<int32_t>::max();
  int seen = 0;
  for (const DomainId domain : occupied_) {
    if (!domains.present[domain]) continue;
    min = std::min(min, counts_[domain]);
    ++seen;
  }
  return seen == 0 || seen < domains.count ? 0 : min;
}

NodeSet DomainCounts::NodesWithMoreThan(int32_t pods) const {
  NodeSet nodes = NodeSet::None(topology_->domain_of.size());
  for (const DomainId domain : occupied_) {
    if (domain == kNoDomain || counts_[domain] <= pods) continue;
    for (const NodeId node : topology_->members[domain]) nodes.Add(node);
  }
  return nodes;
}

}  // namespace rebalancer::cluster
