#include "evaluation/destinations.h"

#include <fmt/format.h>

namespace rebalancer::planner {

Destinations::Destinations(const Facts& facts, const EvictionReason& reason)
    : nodes_(facts.cluster.nodes()) {
  const api::LabelSelector& selector = reason.by->profile->protections.destination_selector;
  if (selector != api::LabelSelector{}) selected_ = &nodes_.Matching(selector);
  if (IsBalancing(reason.measure) && facts.settings.node_warm_up > Duration::zero()) {
    ready_by_ = facts.circumstances.now -
                std::chrono::ceil<std::chrono::seconds>(facts.settings.node_warm_up);
  }
  accepted_ = cluster::NodeSet::None(nodes_.size());
  for (cluster::NodeId node = 0; node < nodes_.size(); ++node) {
    if (Fault(node) == nullptr) accepted_.Add(node);
  }
}

const char* Destinations::Fault(cluster::NodeId node) const {
  const cluster::NodeRecord& record = nodes_[node];
  if (!record.ready) return "is not Ready";
  if (record.leaving) return "is about to be removed";
  if (ready_by_ && record.ready_since > *ready_by_) return "has only just become Ready";
  if (selected_ != nullptr && !selected_->Contains(node))
    return "is outside DefaultEvictor's nodeSelector";
  return nullptr;
}

Hold Destinations::WhyNot(cluster::NodeId node) const {
  const bool by_policy = selected_ != nullptr && !selected_->Contains(node);
  return {by_policy ? HoldReason::kProtected : HoldReason::kUnsettledNode,
          fmt::format("it could land on {}, which {}", nodes_.NameOf(node), Fault(node)),
          by_policy ? "widen the selector" : "wait for the node to settle"};
}

}  // namespace rebalancer::planner
