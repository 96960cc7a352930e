#pragma once

#include "rebalancer/document/value.h"
#include "rebalancer/strategies/strategy.h"

namespace rebalancer::strategies {

// One for each strategy, in its own file.
void ParseRemoveDuplicates(const document::Value& args, StrategyConfig& config);
void ParseRemoveZoneImbalance(const document::Value& args, StrategyConfig& config);
void ParseInterPodAntiAffinity(const document::Value& args, StrategyConfig& config);
void ParseTopologySpread(const document::Value& args, StrategyConfig& config);

}  // namespace rebalancer::strategies
