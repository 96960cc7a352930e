#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "rebalancer/cluster/resources.h"

namespace rebalancer::strategies {

// What strategies need beyond the cluster, fetched before planning. A node or pod that is missing
// was not measured.
struct Usage {
  std::map<std::string, cluster::Resources> nodes;
  std::map<std::string, cluster::Resources> pods;  // By "NS/NAME".
  // By Prometheus query, then by node. From 0 to 1.
  std::map<std::string, std::map<std::string, double>> samples;
  // The uids of the Pending pods for which an autoscaler is adding a node. Unset: we may not look.
  std::optional<std::set<std::string>> awaiting_new_node = std::set<std::string>();
};

}  // namespace rebalancer::strategies
