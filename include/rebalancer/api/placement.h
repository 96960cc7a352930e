#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rebalancer/api/selector.h"

namespace rebalancer::api {

enum class TaintEffect : uint8_t { kUnset, kNoSchedule, kPreferNoSchedule, kNoExecute, kUnknown };

struct Taint {
  std::string key;
  std::string value;
  TaintEffect effect = TaintEffect::kUnset;

  auto operator<=>(const Taint&) const = default;
};

enum class TolerationOperator : uint8_t { kEqual, kExists, kUnknown };

struct Toleration {
  std::string key;
  TolerationOperator op = TolerationOperator::kEqual;
  std::string value;
  TaintEffect effect = TaintEffect::kUnset;

  auto operator<=>(const Toleration&) const = default;
};

struct PreferredNodeTerm {
  int32_t weight = 0;
  NodeSelectorTerm preference;

  auto operator<=>(const PreferredNodeTerm&) const = default;
};

struct NodeAffinity {
  std::optional<NodeSelector> required;
  std::vector<PreferredNodeTerm> preferred;

  auto operator<=>(const NodeAffinity&) const = default;
};

// The API server has already merged matchLabelKeys into a stored pod's selector.
struct PodAffinityTerm {
  std::optional<LabelSelector> label_selector;
  std::vector<std::string> namespaces;
  std::string topology_key;
  std::optional<LabelSelector> namespace_selector;

  auto operator<=>(const PodAffinityTerm&) const = default;
};

struct WeightedPodAffinityTerm {
  int32_t weight = 0;
  PodAffinityTerm term;

  auto operator<=>(const WeightedPodAffinityTerm&) const = default;
};

struct PodAffinity {
  std::vector<PodAffinityTerm> required;
  std::vector<WeightedPodAffinityTerm> preferred;

  auto operator<=>(const PodAffinity&) const = default;
};

struct Affinity {
  NodeAffinity node_affinity;
  PodAffinity pod_affinity;
  PodAffinity pod_anti_affinity;

  auto operator<=>(const Affinity&) const = default;
};

enum class WhenUnsatisfiable : uint8_t { kDoNotSchedule, kScheduleAnyway, kUnknown };
enum class NodeInclusionPolicy : uint8_t { kHonor, kIgnore, kUnknown };

struct TopologySpreadConstraint {
  int32_t max_skew = 1;
  std::string topology_key;
  WhenUnsatisfiable when_unsatisfiable = WhenUnsatisfiable::kDoNotSchedule;
  std::optional<LabelSelector> label_selector;
  int32_t min_domains = 1;
  NodeInclusionPolicy node_affinity_policy = NodeInclusionPolicy::kHonor;
  NodeInclusionPolicy node_taints_policy = NodeInclusionPolicy::kIgnore;
  std::vector<std::string> match_label_keys;

  auto operator<=>(const TopologySpreadConstraint&) const = default;
};

}  // namespace rebalancer::api
