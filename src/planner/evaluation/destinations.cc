#include "evaluation/destinations.h"

namespace rebalancer::planner {

Destinations::Destinations(const Facts& facts, const Profile& profile, WarmingUp warming_up)
    : nodes_(facts.cluster.nodes()) {
  const api::LabelSelector& selector = profile.protections.destination_selector;
  if (selector != api::LabelSelector{}) selected_ = &nodes_.Matching(selector);
  if (warming_up == WarmingUp::kAvoided && facts.settings.node_warm_up > Duration::zero()) {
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
  if (record.fenced_until) return "is being kept clear";
  if (ready_by_ && record.ready_since > *ready_by_) return "has only just become Ready";
  if (selected_ != nullptr && !selected_->Contains(node))
    return "is outside DefaultEvictor's nodeSelector";
  return nullptr;
}

StartHazard Destinations::WhyNot(cluster::NodeId node) const {
  const bool by_policy = selected_ != nullptr && !selected_->Contains(node);
  return {.what = Fault(node),
          .remedy = by_policy ? "widen the selector" : "wait for the node to settle",
          .reason = by_policy ? HoldReason::kProtected : HoldReason::kUnsettledNode};
}

}  // namespace rebalancer::planner
