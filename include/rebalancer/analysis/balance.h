#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "rebalancer/cluster/cluster.h"

namespace rebalancer::analysis {

// How one workload's replicas lie. It outlives the Cluster.
struct WorkloadBalance {
  cluster::WorkloadId id;
  std::string name;  // "shop/web".
  std::string kind;  // As its users know it: "Deployment".
  int32_t replicas = 0;
  std::vector<int32_t> by_zone;  // As Balance::zones.
  // Its fullest nodes first, and only those that have a replica.
  std::vector<int32_t> by_node;
  int32_t usable_nodes = 0;
  // Replicas above an even share of the zones, and of the nodes, that it can use.
  int32_t zone_excess = 0;
  int32_t node_excess = 0;
  // Zones below an even share in which no node that it can use has room for another replica.
  std::vector<cluster::DomainId> full_zones;
  cluster::Shared<cluster::PodRecord> example;  // One of its live pods.
};

struct NodeBalance {
  cluster::Shared<std::string> name;
  cluster::DomainId zone = cluster::kNoDomain;
  bool open = false;  // Ready and not cordoned.
  int32_t pods = 0;
  // Requests, in percent of what is allocatable.
  int32_t cpu = 0;
  int32_t memory = 0;
};

struct Balance {
  std::vector<std::string> zones;  // The first, "", is for nodes without a zone.
  size_t nodes = 0;
  std::vector<NodeBalance> node_loads;  // In name order.
  // Zones that volumes lie in or pods select, and that have no node at all.
  std::vector<std::string> absent_zones;
  size_t pods = 0;
  // ReplicaSets, ReplicationControllers and StatefulSets that have a live pod, and any other
  // workload with several. In the order of their ids.
  std::vector<WorkloadBalance> workloads;
  int64_t zone_excess = 0;
  int64_t node_excess = 0;

  // Null when it has none.
  const WorkloadBalance* Find(const cluster::WorkloadId& id) const;
};

Balance MeasureBalance(const cluster::Cluster& cluster);

}  // namespace rebalancer::analysis
