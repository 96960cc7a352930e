#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "rebalancer/document/value.h"
#include "rebalancer/strategies/strategy.h"

namespace rebalancer::strategies {

enum class ExtensionPoint : uint8_t { kDeschedule, kBalance };

struct StrategyInfo {
  std::string_view name;
  ExtensionPoint point;
  // Reads `args`, which may be absent. Mistakes go to its document; unknown keys are the caller's.
  void (*parse)(const document::Value& args, StrategyConfig& config);

  // Also refuses unknown keys.
  StrategyConfig Configure(const document::Value& args) const;
};

std::span<const StrategyInfo> AllStrategies();
// Null when there is none of that name.
const StrategyInfo* FindStrategy(std::string_view name);

}  // namespace rebalancer::strategies
