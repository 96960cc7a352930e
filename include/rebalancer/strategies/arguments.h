#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "rebalancer/api/selector.h"
#include "rebalancer/document/value.h"
#include "rebalancer/strategies/strategy.h"

namespace rebalancer::strategies {

// Arguments that several plugins share. Mistakes go to the value's document.

// A node selector's requirements may compare numbers and name nodes, which a label selector's may
// not.
enum class SelectorKind : uint8_t { kLabel, kNode };
std::vector<api::Requirement> ReadRequirements(const document::Value& list,
                                               SelectorKind kind = SelectorKind::kLabel);
api::LabelSelector ReadLabelSelector(const document::Value& value);
// As kubectl takes it: "pool=spot,zone in (a,b)".
api::LabelSelector ReadSelectorText(const document::Value& value);

// `namespaces`, with `include` or `exclude`.
void ReadNamespaces(const document::Value& args, Scope& scope);
// `namespaces` and `labelSelector`.
Scope ReadScope(const document::Value& args);
// Those and `allowPending`, for a strategy that repairs hard rules.
void ReadRuleArguments(const document::Value& args, StrategyConfig& config);

// For StrategyConfig::make: each run starts from a fresh copy.
template <typename S>
auto CopiesOf(S strategy) {
  return [strategy = std::move(strategy)] { return std::make_unique<S>(strategy); };
}

}  // namespace rebalancer::strategies
