#pragma once

#include "rebalancer/document/value.h"
#include "rebalancer/strategies/strategy.h"

namespace rebalancer::strategies {

// One for each strategy, in its own file.
void ParseRemoveDuplicates(const document::Value& args, StrategyConfig& config);
void ParseRemoveZoneImbalance(const document::Value& args, StrategyConfig& config);
void ParseInterPodAntiAffinity(const document::Value& args, StrategyConfig& config);
void ParseTopologySpread(const document::Value& args, StrategyConfig& config);
void ParseInterPodAffinity(const document::Value& args, StrategyConfig& config);
void ParseNodeAffinity(const document::Value& args, StrategyConfig& config);
void ParseNodeTaints(const document::Value& args, StrategyConfig& config);
void ParseLowNodeUtilization(const document::Value& args, StrategyConfig& config);
void ParseHighNodeUtilization(const document::Value& args, StrategyConfig& config);
void ParsePodLifeTime(const document::Value& args, StrategyConfig& config);
void ParseRemoveFailedPods(const document::Value& args, StrategyConfig& config);
void ParseTooManyRestarts(const document::Value& args, StrategyConfig& config);

}  // namespace rebalancer::strategies
