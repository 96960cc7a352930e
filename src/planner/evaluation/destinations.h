#pragma once

#include <optional>

#include "eligibility/checks.h"
#include "eligibility/start_hazards.h"
#include "rebalancer/cluster/cluster.h"

namespace rebalancer::planner {

enum class WarmingUp : uint8_t { kAccepted, kAvoided };

// Tells the nodes that a move should not count on, however well the pod would be placed there.
class Destinations {
 public:
  Destinations(const Facts& facts, const Profile& profile, WarmingUp warming_up);

  const cluster::NodeSet& accepted() const { return accepted_; }
  bool Accepts(cluster::NodeId node) const { return accepted_.Contains(node); }
  // For a node that is not accepted. The hazard's own set of nodes is left empty.
  StartHazard WhyNot(cluster::NodeId node) const;

 private:
  const char* Fault(cluster::NodeId node) const;

  const cluster::NodeIndex& nodes_;
  const cluster::NodeSet* selected_ = nullptr;
  std::optional<Time> ready_by_;
  cluster::NodeSet accepted_;
};

}  // namespace rebalancer::planner
