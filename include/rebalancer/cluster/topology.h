#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "rebalancer/cluster/node_set.h"

namespace rebalancer::cluster {

inline constexpr std::string_view kHostnameKey = "kubernetes.io/hostname";
inline constexpr std::string_view kZoneKey = "topology.kubernetes.io/zone";
inline constexpr std::string_view kRegionKey = "topology.kubernetes.io/region";
inline constexpr std::string_view kLegacyZoneKey = "failure-domain.beta.kubernetes.io/zone";
inline constexpr std::string_view kLegacyRegionKey = "failure-domain.beta.kubernetes.io/region";

using DomainId = int32_t;
// The domain of the nodes that lack the key.
inline constexpr DomainId kNoDomain = 0;

// The most that one of `places` must hold.
inline int32_t EvenShare(int32_t pods, int32_t places) { return (pods + places - 1) / places; }

// The nodes, grouped by the value of one label.
struct Topology {
  std::string key;
  std::vector<DomainId> domain_of;           // By node.
  std::vector<std::string> names;            // By domain, sorted.
  std::vector<std::vector<NodeId>> members;  // By domain.
  NodeSet labelled;

  size_t size() const { return names.size(); }
};

// Some nodes, and the domains that they lie in.
struct Domains {
  const Topology* topology = nullptr;
  const NodeSet* nodes = nullptr;
  std::vector<bool> present;  // By domain.
  int count = 0;
};

// Pods by domain. All but the constructor take time only for the domains that have any.
class DomainCounts {
 public:
  explicit DomainCounts(const Topology& topology)
      : topology_(&topology), counts_(topology.size()) {}

  void Add(NodeId node, int32_t pods) {
    const DomainId domain = topology_->domain_of[node];
    if (counts_[domain] == 0 && pods > 0) occupied_.push_back(domain);
    counts_[domain] += pods;
  }

  const Topology& topology() const { return *topology_; }
  int32_t operator[](DomainId domain) const { return counts_[domain]; }
  int32_t Beside(NodeId node) const { return counts_[topology_->domain_of[node]]; }
  // As Beside, for rules under which nodes without the key share nothing.
  int32_t InLabelledDomain(NodeId node) const {
    return topology_->domain_of[node] == kNoDomain ? 0 : Beside(node);
  }
  const std::vector<DomainId>& occupied() const { return occupied_; }

  // The smallest count among `domains`; 0 if there are none.
  int32_t Min(const Domains& domains) const;
  // The nodes of the labelled domains that have more than `pods`, which must not be negative.
  NodeSet NodesWithMoreThan(int32_t pods) const;

 private:
  const Topology* topology_;
  std::vector<int32_t> counts_;
  std::vector<DomainId> occupied_;
};

}  // namespace rebalancer::cluster
