#include "rebalancer/analysis/balance.h"

#include <algorithm>
#include <functional>
#include <set>
#include <utility>

namespace rebalancer::analysis {
namespace {

int32_t Excess(const cluster::Census& census, const cluster::Domains& usable) {
  if (usable.count == 0) return 0;
  const int32_t replicas = census.Total(cluster::Counting::kLive);
  const cluster::DomainCounts counts = census.By(*usable.topology, cluster::Counting::kLive);
  int32_t excess = 0;
  for (const cluster::DomainId domain : counts.occupied()) {
    excess += std::max(0, counts[domain] - cluster::EvenShare(replicas, usable.count));
  }
  return excess;
}

std::vector<cluster::DomainId> FullZones(const cluster::Cluster& cluster, const cluster::Pod& pod,
                                         const cluster::DomainCounts& counts, int32_t replicas) {
  const cluster::NodeIndex& nodes = cluster.nodes();
  const cluster::Topology& zones = counts.topology();
  const cluster::NodeSet& usable = nodes.UsableBy(*pod.spec().node_rules);
  const cluster::Domains& domains = nodes.DomainsOf(zones, usable);
  const cluster::Resources& wanted = pod.spec().resources.demand.requests;
  const auto has_room = [&](cluster::NodeId node) {
    const cluster::NodeLoad& load = cluster.load(node);
    return usable.Contains(node) && std::ssize(load.pods) < nodes[node].max_pods &&
           load.requested.cpu + wanted.cpu <= nodes[node].allocatable.cpu &&
           load.requested.memory + wanted.memory <= nodes[node].allocatable.memory;
  };
  std::vector<cluster::DomainId> full;
  for (cluster::DomainId zone = 1; zone < std::ssize(zones.names); ++zone) {
    if (domains.present[zone] && counts[zone] < cluster::EvenShare(replicas, domains.count) &&
        std::ranges::none_of(zones.members[zone], has_room)) {
      full.push_back(zone);
    }
  }
  return full;
}

std::vector<std::string> AbsentZones(const cluster::Cluster& cluster, const Balance& balance) {
  std::set<std::string> named;
  const auto collect = [&](const std::optional<api::NodeSelector>& selector) {
    if (!selector) return;
    for (const api::NodeSelectorTerm& term : selector->terms) {
      for (const api::Requirement& rule : term.match_expressions) {
        if (rule.key == cluster::kZoneKey && rule.op == api::SelectorOperator::kIn)
          named.insert(rule.values.begin(), rule.values.end());
      }
    }
  };
  for (const auto& [key, volume] : cluster.store().tables().volumes)
    collect(volume.required_node_affinity);
  for (const WorkloadBalance& workload : balance.workloads)
    collect(workload.example->spec->node_rules->affinity.required);
  for (const std::string& zone : balance.zones) named.erase(zone);
  return {named.begin(), named.end()};
}

NodeBalance LoadOf(const cluster::Cluster& cluster, const cluster::Topology& zones,
                   cluster::NodeId node) {
  const cluster::NodeRecord& record = cluster.nodes()[node];
  const cluster::NodeLoad& load = cluster.load(node);
  const auto percent = [](int64_t part, int64_t whole) {
    return whole > 0 ? static_cast<int32_t>(std::min(100.0 * part / whole, 999.0)) : 0;
  };
  return {.name = record.name,
          .zone = zones.domain_of[node],
          .open = record.ready && !record.cordoned,
          .pods = static_cast<int32_t>(load.pods.size()),
          .cpu = percent(load.requested.cpu, record.allocatable.cpu),
          .memory = percent(load.requested.memory, record.allocatable.memory)};
}

int32_t Excess(const cluster::Workload& workload, const cluster::Domains& usable) {
  if (workload.census_by_images.empty()) return Excess(workload.census, usable);
  int32_t excess = 0;
  for (const auto& [images, replicas] : workload.census_by_images)
    excess += Excess(replicas, usable);
  return excess;
}

WorkloadBalance BalanceOf(const cluster::Cluster& cluster, const cluster::Workload& workload,
                          int32_t replicas) {
  const cluster::NodeIndex& nodes = cluster.nodes();
  const cluster::Topology& zones = nodes.TopologyOf(cluster::kZoneKey);
  const cluster::DomainCounts by_zone = workload.census.By(zones, cluster::Counting::kLive);
  const cluster::DomainCounts by_node =
      workload.census.By(nodes.ByNode(), cluster::Counting::kLive);
  const cluster::Pod& pod = **std::ranges::find_if(workload.pods, &cluster::Pod::live);
  const cluster::NodeSet& usable = nodes.UsableBy(*pod.spec().node_rules);
  const cluster::Domains& usable_nodes = nodes.DomainsOf(nodes.ByNode(), usable);
  WorkloadBalance balance = {
      .id = workload.id,
      .name = workload.DisplayName(),
      .kind = workload.family != nullptr ? workload.family->kind : workload.owner.kind,
      .replicas = replicas,
      .by_zone = std::vector<int32_t>(zones.size()),
      .usable_nodes = usable_nodes.count,
      .zone_excess = Excess(workload, nodes.DomainsOf(zones, usable)),
      .node_excess = Excess(workload, usable_nodes),
      .example = pod.record,
  };
  if (balance.zone_excess > 0) balance.full_zones = FullZones(cluster, pod, by_zone, replicas);
  for (const cluster::DomainId zone : by_zone.occupied()) balance.by_zone[zone] = by_zone[zone];
  for (const cluster::DomainId node : by_node.occupied()) balance.by_node.push_back(by_node[node]);
  std::ranges::sort(balance.by_node, std::greater());
  return balance;
}

}  // namespace

const WorkloadBalance* Balance::Find(const cluster::WorkloadId& id) const {
  const auto found = std::ranges::lower_bound(workloads, id, {}, &WorkloadBalance::id);
  return found != workloads.end() && found->id == id ? &*found : nullptr;
}

Balance MeasureBalance(const cluster::Cluster& cluster) {
  const cluster::NodeIndex& nodes = cluster.nodes();
  Balance balance = {.zones = nodes.TopologyOf(cluster::kZoneKey).names, .nodes = nodes.size()};
  balance.workloads.reserve(cluster.workloads().size());
  balance.node_loads.reserve(nodes.size());
  for (const cluster::Workload& workload : cluster.workloads()) {
    const int32_t replicas = workload.census.Total(cluster::Counting::kLive);
    balance.pods += replicas;
    if (replicas < (workload.IsReplicated() ? 1 : 2) || !workload.HasReplicas()) continue;
    const WorkloadBalance& added =
        balance.workloads.emplace_back(BalanceOf(cluster, workload, replicas));
    balance.zone_excess += added.zone_excess;
    balance.node_excess += added.node_excess;
  }
  std::ranges::sort(balance.workloads, {}, &WorkloadBalance::id);
  const cluster::Topology& zones = nodes.TopologyOf(cluster::kZoneKey);
  for (cluster::NodeId node = 0; node < nodes.size(); ++node)
    balance.node_loads.push_back(LoadOf(cluster, zones, node));
  balance.absent_zones = AbsentZones(cluster, balance);
  return balance;
}

}  // namespace rebalancer::analysis
