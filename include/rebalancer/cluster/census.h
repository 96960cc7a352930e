#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "rebalancer/cluster/node_set.h"
#include "rebalancer/cluster/topology.h"

namespace rebalancer::cluster {

enum class Counting : uint8_t {
  kLive,     // Not terminating: what topology spread sees.
  kPresent,  // Terminating too: what pod affinity sees.
  kLasting,  // Live, and not of a Job: what is worth balancing around.
};

struct Headcount {
  int32_t live = 0;
  int32_t terminating = 0;
  int32_t lasting = 0;

  int32_t Of(Counting counting) const {
    if (counting == Counting::kLasting) return lasting;
    return counting == Counting::kLive ? live : live + terminating;
  }
};

// How many pods of some set each node has.
class Census {
 public:
  struct Entry {
    NodeId node;
    Headcount pods;
  };

  void Add(NodeId node, Headcount pods, int sign);
  void ShrinkToFit() { entries_.shrink_to_fit(); }

  // Only the nodes that have any, in order.
  std::span<const Entry> entries() const { return entries_; }
  int32_t On(NodeId node, Counting counting) const;
  int32_t Total(Counting counting) const { return total_.Of(counting); }

  DomainCounts By(const Topology& topology, Counting counting) const;
  // Leaves out pods on other nodes than those of `domains`.
  DomainCounts Within(const Domains& domains, Counting counting) const;

 private:
  std::vector<Entry> entries_;
  Headcount total_;
};

}  // namespace rebalancer::cluster
