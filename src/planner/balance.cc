#include "rebalancer/planner/balance.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace rebalancer::planner {
namespace {

int32_t Excess(const cluster::DomainCounts& counts, int32_t replicas,
               const cluster::Domains& usable) {
  if (usable.count == 0) return 0;
  int32_t excess = 0;
  for (const cluster::DomainId domain : counts.occupied()) {
    excess += std::max(0, counts[domain] - cluster::EvenShare(replicas, usable.count));
  }
  return excess;
}

WorkloadBalance BalanceOf(const cluster::NodeIndex& nodes, const cluster::Workload& workload,
                          int32_t replicas) {
  const cluster::Topology& zones = nodes.TopologyOf(cluster::kZoneKey);
  const cluster::DomainCounts by_zone = workload.census.By(zones, cluster::Counting::kLive);
  const cluster::DomainCounts by_node =
      workload.census.By(nodes.ByNode(), cluster::Counting::kLive);
  const cluster::Pod& pod = **std::ranges::find_if(workload.pods, &cluster::Pod::live);
  const cluster::NodeSet& usable = nodes.UsableBy(*pod.spec().node_rules);
  const cluster::Domains& usable_nodes = nodes.DomainsOf(nodes.ByNode(), usable);
  WorkloadBalance balance = {
      .key = workload.key,
      .name = workload.DisplayName(),
      .kind = workload.family != nullptr ? workload.family->kind : workload.owner.kind,
      .replicas = replicas,
      .by_zone = std::vector<int32_t>(zones.size()),
      .usable_nodes = usable_nodes.count,
      .zone_excess = Excess(by_zone, replicas, nodes.DomainsOf(zones, usable)),
      .node_excess = Excess(by_node, replicas, usable_nodes),
  };
  for (const cluster::DomainId zone : by_zone.occupied()) balance.by_zone[zone] = by_zone[zone];
  for (const cluster::DomainId node : by_node.occupied()) balance.by_node.push_back(by_node[node]);
  std::ranges::sort(balance.by_node, std::greater());
  return balance;
}

}  // namespace

const WorkloadBalance* Balance::Find(const std::string& key) const {
  const auto found = std::ranges::lower_bound(workloads, key, {}, &WorkloadBalance::key);
  return found != workloads.end() && found->key == key ? &*found : nullptr;
}

Balance MeasureBalance(const cluster::Cluster& cluster) {
  const cluster::NodeIndex& nodes = cluster.nodes();
  Balance balance = {.zones = nodes.TopologyOf(cluster::kZoneKey).names, .nodes = nodes.size()};
  for (const cluster::Workload& workload : cluster.workloads()) {
    const int32_t replicas = workload.census.Total(cluster::Counting::kLive);
    balance.pods += replicas;
    if (replicas < (workload.IsReplicated() ? 1 : 2) || !workload.HasReplicas()) continue;
    const WorkloadBalance& added =
        balance.workloads.emplace_back(BalanceOf(nodes, workload, replicas));
    balance.zone_excess += added.zone_excess;
    balance.node_excess += added.node_excess;
  }
  std::ranges::sort(balance.workloads, {}, &WorkloadBalance::key);
  return balance;
}

}  // namespace rebalancer::planner
