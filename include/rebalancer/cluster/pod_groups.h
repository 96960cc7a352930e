#pragma once

#include <compare>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rebalancer/api/workload.h"
#include "rebalancer/cluster/census.h"
#include "rebalancer/cluster/pod_record.h"

namespace rebalancer::cluster {

struct AffinityRule;
struct Budget;
struct SpreadRule;

struct PodQuery {
  std::optional<std::vector<std::string>> namespaces;  // Sorted. Unset: every namespace.
  api::LabelSelector selector;

  // A null selector matches nothing.
  static PodQuery In(const std::string& ns, const std::optional<api::LabelSelector>& selector);

  bool Matches(const PodLabels& pod) const;
  // Narrows this to the pods that also match `other`.
  void Intersect(const PodQuery& other);

  auto operator<=>(const PodQuery&) const = default;
};

// Narrows `selector` to what `other` matches too.
void Require(api::LabelSelector& selector, const api::LabelSelector& other);

// The pods that match one query, and what refers to them by it.
struct PodGroup {
  const PodQuery* query = nullptr;
  Census census;
  std::vector<const AffinityRule*> affinity_rules;
  std::vector<const SpreadRule*> spread_rules;
  std::vector<Budget*> budgets;
  std::vector<std::string_view> services;  // Their names.
};

// The pods of one namespace and one set of labels, which no selector can tell apart.
struct Identity {
  Shared<PodLabels> labels;
  Census census;
  std::vector<PodGroup*> groups;

  bool IsIn(const PodGroup& group) const;
};

// Matches each query against each identity once. References stay valid for its life.
class PodGroups {
 public:
  PodGroups();
  ~PodGroups();

  Identity& IdentityOf(const Shared<PodLabels>& labels);
  // For labels that no stored pod need have.
  Identity& IdentityOf(const PodLabels& labels);
  PodGroup& GroupOf(PodQuery query);

  static void Count(Identity& identity, NodeId node, Headcount pods, int sign);

 private:
  struct Index;

  std::unique_ptr<Index> index_;
};

}  // namespace rebalancer::cluster
