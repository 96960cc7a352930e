#pragma once

#include <map>
#include <string>

#include "rebalancer/cluster/resources.h"

namespace rebalancer::strategies {

// Measured usage, fetched before planning. A node or pod that is missing was not measured.
struct Usage {
  std::map<std::string, cluster::Resources> nodes;
  std::map<std::string, cluster::Resources> pods;  // By "NS/NAME".
  // By Prometheus query, then by node. From 0 to 1.
  std::map<std::string, std::map<std::string, double>> samples;
};

}  // namespace rebalancer::strategies
