#include "rebalancer/scheduler/feasibility.h"

#include <utility>

namespace rebalancer::scheduler {

std::string_view Describe(Rejection rejection) {
  switch (rejection) {
    case Rejection::kCordoned:
      return "is cordoned";
    case Rejection::kTaint:
      return "has a taint that the pod does not tolerate";
    case Rejection::kNodeAffinity:
      return "does not match the pod's node selector or affinity";
    case Rejection::kHostPort:
      return "has the pod's host port in use";
    case Rejection::kResources:
      return "lacks room";
    case Rejection::kClaimInUse:
      return "cannot mount a ReadWriteOncePod claim that is in use";
    case Rejection::kDiskConflict:
      return "has the pod's disk in use";
    case Rejection::kVolumeLimit:
      return "cannot attach more volumes";
    case Rejection::kClaimUnusable:
      return "cannot mount a claim that is missing, lost or being deleted";
    case Rejection::kVolumeAffinity:
      return "cannot reach the pod's volume";
    case Rejection::kVolumeZone:
      return "is outside the zone of the pod's volume";
    case Rejection::kSpreadKeyMissing:
      return "lacks a label that the pod spreads by";
    case Rejection::kSpread:
      return "would break the pod's spread constraint";
    case Rejection::kPodAffinity:
      return "is not beside the pods that this one requires";
    case Rejection::kPodAntiAffinity:
      return "is beside a pod that this one must avoid";
    case Rejection::kResidentAntiAffinity:
      return "is beside a pod whose anti-affinity repels this one";
    case Rejection::kNodeFeature:
      return "does not declare a feature that the pod needs";
  }
  return "";
}

void Feasibility::Reject(cluster::NodeSet nodes, Rejection reason) {
  nodes &= feasible_;
  if (nodes.empty()) return;
  feasible_ -= nodes;
  if (!rejected_.empty() && rejected_.back().reason == reason) {
    rejected_.back().nodes |= nodes;
  } else {
    rejected_.push_back({reason, std::move(nodes)});
  }
}

void Feasibility::KeepOnly(const cluster::NodeSet& nodes, Rejection reason) {
  cluster::NodeSet others = feasible_;
  others -= nodes;
  Reject(std::move(others), reason);
}

std::optional<Rejection> Feasibility::WhyNot(cluster::NodeId node) const {
  for (const auto& [reason, nodes] : rejected_) {
    if (nodes.Contains(node)) return reason;
  }
  return std::nullopt;
}

}  // namespace rebalancer::scheduler
