#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "rebalancer/base/status.h"
#include "rebalancer/cluster/store.h"
#include "rebalancer/planner/plan.h"
#include "rebalancer/scheduler/config.h"
#include "rebalancer/scheduler/kubernetes_version.h"

namespace rebalancer::analysis {

// Changes to imagine before planning.
struct WhatIf {
  static constexpr uint32_t kMaxAddedNodes = 5000;

  struct Addition {
    std::string like;
    uint32_t count = 1;
  };

  std::vector<std::string> lost_zones;
  std::vector<std::string> lost_nodes;
  std::vector<std::string> cordoned_nodes;
  std::vector<Addition> additions;

  bool empty() const {
    return lost_zones.empty() && lost_nodes.empty() && cordoned_nodes.empty() && additions.empty();
  }
};

// What the cluster would do by itself. Pods keep their names, though a real replacement may not.
struct Aftermath {
  struct Rescheduled {
    cluster::Shared<cluster::PodRecord> pod;
    planner::Name to;
  };
  struct Stranded {
    cluster::Shared<cluster::PodRecord> pod;
    std::string workload;  // As its users know it.
    std::string why;
  };

  std::vector<std::string> changes;  // "lose zone a (4 nodes)".
  std::vector<Rescheduled> rescheduled;
  std::vector<Stranded> pending;
  std::vector<cluster::Shared<cluster::PodRecord>> lost;  // No owner would bring them back.
};

// Makes the changes in `store`, and puts every pod that then waits on its likeliest node, Ready.
// InvalidArgument for a node or zone that the cluster lacks.
Result<Aftermath> Imagine(const WhatIf& what_if, const scheduler::Config& config,
                          scheduler::KubernetesVersion version, cluster::Store& store);

}  // namespace rebalancer::analysis
