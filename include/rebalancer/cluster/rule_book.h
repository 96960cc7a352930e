#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "rebalancer/cluster/node_index.h"
#include "rebalancer/cluster/pod_groups.h"
#include "rebalancer/cluster/store.h"

namespace rebalancer::cluster {

enum class Strictness : uint8_t { kRequired, kPreferred };
enum class Pull : uint8_t { kAffinity, kAntiAffinity };

// One pod affinity or anti-affinity term, shared by all the pods that carry it.
struct AffinityRule {
  Pull pull;
  Strictness strictness;
  int32_t weight;  // 1 when required.
  const Topology* topology;
  const PodGroup* targets;
  bool targets_carriers;  // Its carriers match it themselves.
  // Not part of what the rule is.
  mutable Census carriers;
};

// One topology spread constraint, shared likewise.
struct SpreadRule {
  Strictness strictness;
  int32_t max_skew;
  int32_t min_domains;
  const Domains* eligible;
  const PodGroup* counted;
  mutable int32_t live_carriers = 0;

  // The count that skew is measured from.
  int32_t Floor(const DomainCounts& counts) const {
    return eligible->count < min_domains ? 0 : counts.Min(*eligible);
  }
};

// The rules that one pod carries.
struct RuleSet {
  std::vector<const AffinityRule*> affinity;
  std::vector<const SpreadRule*> spread;

  void CountCarrier(NodeId node, Headcount pods, int sign) const;
};

enum class MissingKeys : uint8_t { kExcludeNode, kKeepNode };

// Resolves pods' rules to groups of pods and domains of nodes. References stay valid for its life.
class RuleBook {
 public:
  RuleBook(const Store& store, const NodeIndex& nodes, PodGroups& groups);
  ~RuleBook();

  // Also enters each rule with the group that it targets.
  const RuleSet& RulesOf(const PodSpec& spec, const Identity& identity);

  // What a term covers when a pod of namespace `ns` carries it.
  PodQuery QueryOf(const api::PodAffinityTerm& term, const std::string& ns) const;

  // Those of `constraints` that have the given strictness.
  std::vector<SpreadRule> Resolve(std::span<const api::TopologySpreadConstraint> constraints,
                                  Strictness strictness, const NodeRules& node_rules,
                                  const PodLabels& pod, MissingKeys missing_keys);

  // Some pod selects namespaces by labels that we could not read.
  bool guessed_namespaces() const { return guessed_namespaces_; }

 private:
  struct Index;

  void AddAffinity(const api::PodAffinity& terms, Pull pull, const PodLabels& pod, RuleSet& rules);

  const Store& store_;
  const NodeIndex& nodes_;
  PodGroups& groups_;
  std::unique_ptr<Index> index_;
  bool guessed_namespaces_ = false;
};

}  // namespace rebalancer::cluster
