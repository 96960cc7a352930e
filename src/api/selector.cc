#include "rebalancer/api/selector.h"

#include <algorithm>

#include "label_number.h"

namespace rebalancer::api {
namespace {

// Fields know only the node's name, with In or NotIn and one value.
bool MatchesField(const Requirement& requirement, std::string_view node_name) {
  if (requirement.values.size() != 1) return false;
  const std::string_view actual = requirement.key == "metadata.name" ? node_name : "";
  if (requirement.op == SelectorOperator::kIn) return actual == requirement.values[0];
  return requirement.op == SelectorOperator::kNotIn && actual != requirement.values[0];
}

bool MatchesAll(const std::vector<Requirement>& requirements, const StringMap& labels) {
  return std::ranges::all_of(requirements,
                             [&](const Requirement& each) { return Matches(each, labels); });
}

}  // namespace

bool Matches(const Requirement& requirement, const StringMap& labels) {
  const std::string* label = Find(labels, requirement.key);
  const std::vector<std::string>& values = requirement.values;
  const auto listed = [&] { return label && std::ranges::find(values, *label) != values.end(); };
  switch (requirement.op) {
    case SelectorOperator::kIn:
      return listed();
    case SelectorOperator::kNotIn:
      return !values.empty() && !listed();
    case SelectorOperator::kExists:
      return values.empty() && label != nullptr;
    case SelectorOperator::kDoesNotExist:
      return values.empty() && label == nullptr;
    case SelectorOperator::kGt:
    case SelectorOperator::kLt: {
      if (label == nullptr || values.size() != 1) return false;
      const std::optional<int64_t> actual = ParseLabelNumber(*label);
      const std::optional<int64_t> bound = ParseLabelNumber(values[0]);
      if (!actual || !bound) return false;
      return requirement.op == SelectorOperator::kGt ? *actual > *bound : *actual < *bound;
    }
    case SelectorOperator::kUnknown:
      break;
  }
  return false;
}

bool Matches(const LabelSelector& selector, const StringMap& labels) {
  return ContainsAll(labels, selector.match_labels) &&
         MatchesAll(selector.match_expressions, labels);
}

bool ContainsAll(const StringMap& labels, const StringMap& wanted) {
  return std::ranges::all_of(wanted, [&](const auto& entry) {
    const std::string* value = Find(labels, entry.first);
    return value != nullptr && *value == entry.second;
  });
}

bool Matches(const NodeSelectorTerm& term, const StringMap& labels, std::string_view node_name) {
  if (term.match_expressions.empty() && term.match_fields.empty()) return false;
  return MatchesAll(term.match_expressions, labels) &&
         std::ranges::all_of(term.match_fields, [&](const Requirement& each) {
           return MatchesField(each, node_name);
         });
}

bool Matches(const NodeSelector& selector, const StringMap& labels, std::string_view node_name) {
  return std::ranges::any_of(selector.terms, [&](const NodeSelectorTerm& term) {
    return Matches(term, labels, node_name);
  });
}

}  // namespace rebalancer::api
