#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rebalancer/api/selector.h"
#include "rebalancer/base/time.h"
#include "rebalancer/scheduler/config.h"
#include "rebalancer/strategies/strategy.h"

namespace rebalancer::planner {

// DefaultEvictor's arguments.
struct Protections {
  bool local_storage = true;
  bool daemon_set_pods = true;
  bool system_critical_pods = true;
  bool failed_bare_pods = true;
  bool pods_with_claims = false;
  bool pods_without_budget = false;
  bool pods_with_resource_claims = false;
  std::vector<std::string> protected_storage_classes;  // Narrows pods_with_claims.
  bool no_eviction_is_mandatory = false;

  std::optional<int32_t> priority_threshold;
  std::optional<std::string> priority_threshold_class;
  api::LabelSelector selector;
  api::LabelSelector namespace_selector;
  // With nodeFit: the replacement must be likely to land on a node that this matches.
  api::LabelSelector destination_selector;
  uint32_t min_replicas = 0;
  Duration min_pod_age{0};
};

struct Profile {
  std::string name;
  Protections protections;
  std::vector<strategies::StrategyConfig> strategies;
};

// Evictions in one run. Unset is unlimited.
struct Limits {
  std::optional<uint32_t> per_node;
  std::optional<uint32_t> per_namespace;
  std::optional<uint32_t> total;
};

// All of a policy that the planner reads.
struct Settings {
  std::vector<Profile> profiles;
  api::LabelSelector node_selector;
  Limits limits;
  std::optional<int64_t> grace_period_seconds;
  scheduler::Config scheduler;

  double min_confidence = 0.95;
  // Owner kinds whose running pods may be moved for balance: "Job", or an operator's kind.
  std::vector<std::string> movable_owner_kinds;
  // An emptyDir that is in memory, injected or declared safe does not count as local storage.
  bool ignore_disposable_empty_dirs = false;
  bool honor_autoscaler_annotations = true;
  bool start_first = false;
  bool steer = false;

  // No Ready pod is evicted while more than this share of the nodes, and at least two, are not
  // Ready.
  double max_unready_node_share = 0.2;
  // No balancing onto a node that has been Ready for less than this.
  Duration node_warm_up = std::chrono::minutes(5);
};

}  // namespace rebalancer::planner
