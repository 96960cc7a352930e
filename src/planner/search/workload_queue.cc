#include "search/workload_queue.h"

#include <limits>

namespace rebalancer::planner {

int32_t WorkloadQueue::StandingOf(const cluster::NodeIndex& nodes,
                                  const cluster::Workload& workload, strategies::Tier tier) const {
  using enum strategies::Tier;
  // Strictly by urgency: under a limit, the oldest pods go first.
  if (tier == kCleanUp) return 0;
  // Taking turns shares scarce room, and the limits, among the workloads.
  const auto made = moves_by_workload_.find(workload.id);
  if (tier != kZones) return made == moves_by_workload_.end() ? 0 : made->second;
  // First those that one zone would take down. Then the largest: the scheduler hardly tells four
  // replicas in a zone from three, so their last moves succeed only while that zone is emptier.
  const cluster::Topology& zones = nodes.TopologyOf(cluster::kZoneKey);
  const bool in_one_zone =
      workload.census.By(zones, cluster::Counting::kLive).occupied().size() == 1;
  return in_one_zone ? std::numeric_limits<int32_t>::min()
                     : -workload.census.Total(cluster::Counting::kLive);
}

void WorkloadQueue::Add(const cluster::NodeIndex& nodes, const cluster::Workload& workload,
                        Candidates::Urgency urgency) {
  turns_.insert(
      {urgency.tier, StandingOf(nodes, workload, urgency.tier), -urgency.amount, workload.id});
}

}  // namespace rebalancer::planner
