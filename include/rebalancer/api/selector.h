#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "rebalancer/api/meta.h"

namespace rebalancer::api {

// In every enum of this layer, kUnknown stands for a value from a newer Kubernetes.
enum class SelectorOperator : uint8_t { kUnknown, kIn, kNotIn, kExists, kDoesNotExist, kGt, kLt };

struct Requirement {
  std::string key;
  SelectorOperator op = SelectorOperator::kUnknown;
  std::vector<std::string> values;

  auto operator<=>(const Requirement&) const = default;
};

// An empty selector matches everything. Where null differs from empty, it sits in an optional.
struct LabelSelector {
  StringMap match_labels;
  std::vector<Requirement> match_expressions;

  auto operator<=>(const LabelSelector&) const = default;
};

struct NodeSelectorTerm {
  std::vector<Requirement> match_expressions;
  std::vector<Requirement> match_fields;

  auto operator<=>(const NodeSelectorTerm&) const = default;
};

struct NodeSelector {
  std::vector<NodeSelectorTerm> terms;

  auto operator<=>(const NodeSelector&) const = default;
};

// A malformed requirement (unknown operator, wrong number of values) matches nothing.
bool Matches(const Requirement& requirement, const StringMap& labels);
bool Matches(const LabelSelector& selector, const StringMap& labels);
bool ContainsAll(const StringMap& labels, const StringMap& wanted);

// As kube-scheduler judges them: an empty term matches nothing, nor does a selector without terms.
bool Matches(const NodeSelectorTerm& term, const StringMap& labels, std::string_view node_name);
bool Matches(const NodeSelector& selector, const StringMap& labels, std::string_view node_name);

}  // namespace rebalancer::api
