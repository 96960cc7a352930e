#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "evaluation/decision.h"

// What ConsolidateNodes means for a node, and for the moves of other strategies.
namespace rebalancer::planner {

// Whether the pod keeps its node from being removed: not a DaemonSet's, and not one that is
// leaving.
inline bool OccupiesNode(const cluster::Pod& pod) {
  return !pod.workload->traits->one_on_each_node && pod.presence != cluster::Presence::kTerminating;
}
bool IsEmpty(const cluster::Cluster& cluster, cluster::NodeId node);
// Ready, and not closed to new pods as a whole.
bool IsOpen(const cluster::NodeRecord& node);

// Why the node may not be given back, whatever runs on it.
std::optional<Hold> WhyNodeMustStay(const strategies::Context& context,
                                    const strategies::Consolidation& options, cluster::NodeId node);

// How much more the node may be given within targetThresholds. Negative if it is past them.
int64_t Headroom(const cluster::Cluster& cluster, const strategies::Consolidation& options,
                 cluster::NodeId node, const std::string& resource);
bool StaysWithinTargets(const cluster::Cluster& cluster, const strategies::Consolidation& options,
                        const cluster::PodSpec& spec, cluster::NodeId node);
// As Resources::Of, and 1 of "pods".
int64_t RequestOf(const cluster::PodSpec& spec, std::string_view resource);

// The empty nodes that may go.
cluster::NodeSet FindSpareNodes(const strategies::Context& context,
                                const std::vector<ActiveStrategy>& strategies);

// Keeps another strategy's move from undoing the packing: duplicates and load gain nothing on a
// spare node or past the targets, and such nodes lose ties. `pod` has been lifted out of the
// cluster.
void DeferToConsolidation(const cluster::Cluster& cluster, const strategies::Consolidation& options,
                          const cluster::Pod& pod, std::vector<strategies::PlacementCost>& costs);

}  // namespace rebalancer::planner
