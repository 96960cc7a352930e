#include <algorithm>
#include <vector>

#include "rebalancer/scheduler/scheduler.h"

namespace rebalancer::scheduler {
namespace {

// No pod's departure changes these.
bool IsAboutTheNode(Rejection reason) {
  using enum Rejection;
  return reason == kCordoned || reason == kTaint || reason == kNodeAffinity ||
         reason == kClaimUnusable || reason == kVolumeAffinity || reason == kVolumeZone ||
         reason == kSpreadKeyMissing;
}

}  // namespace

bool Scheduler::MightPreempt(const Incoming& incoming, const Feasibility& feasibility) const {
  if (incoming.spec->preemption == api::PreemptionPolicy::kNever) return false;
  // Each trial runs all filters, so past this many we assume the worst.
  int trials_left = 100;
  bool might = false;
  const auto try_node = [&](cluster::NodeId node) {
    if (might) return;
    std::vector<const cluster::Pod*> lower = cluster_.load(node).pods;
    std::erase_if(lower, [&](const cluster::Pod* pod) {
      return pod->spec().priority >= incoming.spec->priority;
    });
    if (lower.empty()) return;
    cluster::Trial trial(cluster_);
    for (const cluster::Pod* pod : lower) trial.SetPresence(*pod, cluster::Presence::kGone);
    might =
        HasRoom(incoming, node) && (--trials_left < 0 || Filter(incoming).nodes().Contains(node));
  };
  for (const auto& [reason, nodes] : feasibility.rejected()) {
    if (!IsAboutTheNode(reason)) nodes.ForEach(try_node);
  }
  return might;
}

}  // namespace rebalancer::scheduler
