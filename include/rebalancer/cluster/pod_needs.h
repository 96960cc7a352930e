#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "rebalancer/api/pod.h"

namespace rebalancer::cluster {

// What a pod needs beyond a place from the scheduler: to be admitted, and to be started.
struct PodNeeds {
  std::string priority_class;
  std::string runtime_class;
  std::string service_account;
  std::string os;
  // Those without which it does not start. Sorted.
  std::vector<std::string> config_maps;

  api::ResourceRequirements pod_level_resources;
  api::ResourceList overhead;
  bool has_deadline = false;
  bool in_scheduling_group = false;

  // The first thing that each Pod Security Standard forbids it, such as "hostNetwork"; or empty.
  std::string_view against_baseline;
  std::string_view against_restricted;

  std::vector<std::string_view> declared_features;  // As in a node's status.declaredFeatures.
  std::vector<std::string> unsafe_sysctls;
  bool user_namespace = false;
  bool recursive_read_only_mounts = false;
  bool strict_supplemental_groups = false;

  auto operator<=>(const PodNeeds&) const = default;
};

PodNeeds NeedsOf(const api::PodSpec& spec);

}  // namespace rebalancer::cluster
