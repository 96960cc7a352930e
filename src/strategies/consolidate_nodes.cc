#include "rebalancer/strategies/arguments.h"
#include "utilization.h"

namespace rebalancer::strategies {

// The search is in src/planner/packing/consolidate.cc.
void ParseConsolidateNodes(const document::Value& args, StrategyConfig& config) {
  ReadEvictableNamespaces(args, config.scope);
  Consolidation& options = config.consolidation.emplace();
  const Thresholds targets = ReadThresholds(args["targetThresholds"]);
  for (size_t i = 0; i < targets.resources.size(); ++i)
    options.target_percents[targets.resources[i]] = targets.percents[i];
  options.nodes = ReadSelectorText(args["nodeSelector"]);
  options.min_nodes = args["minNodes"].Int(0).value_or(options.min_nodes);
  options.max_nodes_per_run = args["maxNodesPerRun"].Int(0);
  options.price_label = args["priceLabel"].String().value_or("");
  options.keep_empty_for = args["keepEmptyFor"].Duration().value_or(options.keep_empty_for);
}

}  // namespace rebalancer::strategies
