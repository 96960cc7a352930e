#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include "caches.h"

namespace rebalancer::scheduler {
namespace {

// No pod's departure changes these.
bool IsAboutTheNode(Rejection reason) {
  using enum Rejection;
  return reason == kCordoned || reason == kTaint || reason == kNodeAffinity ||
         reason == kClaimUnusable || reason == kVolumeAffinity || reason == kVolumeZone ||
         reason == kSpreadKeyMissing || reason == kNodeFeature;
}

}  // namespace

bool Scheduler::MightPreempt(const Incoming& incoming, const Feasibility& feasibility) const {
  if (incoming.spec->preemption == api::PreemptionPolicy::kNever) return false;
  // Each trial runs all filters, so past this many we assume the worst.
  int trials_left = 100;
  bool might = false;
  const auto lowest_priority = [&](cluster::NodeId node) {
    auto& [seen, lowest] = caches_->lowest_priorities[node];
    const uint32_t version = cluster_.load_versions()[node];
    if (std::exchange(seen, version) == version) return lowest;
    lowest = std::numeric_limits<int32_t>::max();
    for (const cluster::Pod* pod : cluster_.load(node).pods)
      lowest = std::min(lowest, pod->spec().priority);
    return lowest;
  };
  const auto try_node = [&](cluster::NodeId node) {
    if (might || lowest_priority(node) >= incoming.spec->priority) return;
    std::vector<const cluster::Pod*> lower = cluster_.load(node).pods;
    std::erase_if(lower, [&](const cluster::Pod* pod) {
      return pod->spec().priority >= incoming.spec->priority;
    });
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
