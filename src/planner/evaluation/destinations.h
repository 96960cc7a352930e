#pragma once

#include <optional>

#include "eligibility/checks.h"
#include "evaluation/decision.h"
#include "rebalancer/cluster/cluster.h"

namespace rebalancer::planner {

// Tells the nodes that a move should not count on, however well the pod would be placed there.
class Destinations {
 public:
  Destinations(const Facts& facts, const EvictionReason& reason);

  bool Accepts(cluster::NodeId node) const { return accepted_.Contains(node); }
  // For a node that is not accepted.
  Hold WhyNot(cluster::NodeId node) const;

 private:
  const char* Fault(cluster::NodeId node) const;

  const cluster::NodeIndex& nodes_;
  const cluster::NodeSet* selected_ = nullptr;
  std::optional<Time> ready_by_;
  cluster::NodeSet accepted_;
};

}  // namespace rebalancer::planner
