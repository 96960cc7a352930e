#include "rebalancer/strategies/arguments.h"

#include <algorithm>
#include <array>

#include "rebalancer/api/selector_parser.h"

namespace rebalancer::strategies {

std::vector<api::Requirement> ReadRequirements(const document::Value& list, SelectorKind kind) {
  using enum api::SelectorOperator;
  static constexpr auto kOperators =
      std::to_array<document::Choice<api::SelectorOperator>>({{"In", kIn},
                                                              {"NotIn", kNotIn},
                                                              {"Exists", kExists},
                                                              {"DoesNotExist", kDoesNotExist},
                                                              {"Gt", kGt},
                                                              {"Lt", kLt}});
  std::vector<api::Requirement> requirements;
  for (const document::Value& item : list.Items()) {
    const auto key = item["key"].Required().String();
    const auto op = item["operator"].Required().Enum(kOperators);
    std::vector<std::string> values = item["values"].Strings();
    if (!key || !op) continue;
    requirements.push_back({*key, *op, std::move(values)});
    if (kind == SelectorKind::kNode) continue;
    const Status valid = api::Validate({.match_expressions = {requirements.back()}});
    if (!valid.ok()) item.Error(MessageOf(valid));
  }
  return requirements;
}

api::LabelSelector ReadLabelSelector(const document::Value& value) {
  api::LabelSelector selector = {.match_labels = value["matchLabels"].StringMap()};
  std::ranges::sort(selector.match_labels);
  if (const Status valid = api::Validate(selector); !valid.ok())
    value["matchLabels"].Error(MessageOf(valid));
  selector.match_expressions = ReadRequirements(value["matchExpressions"]);
  return selector;
}

api::LabelSelector ReadSelectorText(const document::Value& value) {
  Result<api::LabelSelector> selector = api::ParseSelector(value.String().value_or(""));
  if (selector.ok()) return *std::move(selector);
  value.Error(MessageOf(selector.status()));
  return {};
}

void ReadNamespaces(const document::Value& args, Scope& scope) {
  const document::Value namespaces = args["namespaces"];
  scope.included_namespaces = namespaces["include"].Strings();
  scope.excluded_namespaces = namespaces["exclude"].Strings();
  if (!scope.included_namespaces.empty() && !scope.excluded_namespaces.empty()) {
    namespaces.Error("give include or exclude, not both");
  }
}

Scope ReadScope(const document::Value& args) {
  Scope scope = {.selector = ReadLabelSelector(args["labelSelector"])};
  ReadNamespaces(args, scope);
  return scope;
}

void ReadRuleArguments(const document::Value& args, StrategyConfig& config) {
  config.scope = ReadScope(args);
  config.allow_pending = args["allowPending"].Bool().value_or(false);
}

}  // namespace rebalancer::strategies
