#include "tally.h"

#include <fmt/format.h>

namespace rebalancer::planner {

std::optional<Hold> Tally::Check(const std::string& node, const std::string& ns) const {
  const auto count = [](const auto& counts, const std::string& key) {
    const auto found = counts.find(key);
    return found == counts.end() ? 0 : found->second;
  };
  const auto reached = [](Limit limit, uint32_t most, std::string_view scope,
                          std::string_view key) {
    return Hold{HoldReason::kLimitReached,
                fmt::format("the limit of {} evictions {} is reached", most, scope),
                fmt::format("run again, or raise maxNoOfPodsToEvict{}", key), limit};
  };
  if (limits_.total && total_ >= *limits_.total)
    return reached(Limit::kTotal, *limits_.total, "a run", "Total");
  if (limits_.per_node && count(by_node_, node) >= *limits_.per_node)
    return reached(Limit::kPerNode, *limits_.per_node, "a node", "PerNode");
  if (limits_.per_namespace && count(by_namespace_, ns) >= *limits_.per_namespace) {
    return reached(Limit::kPerNamespace, *limits_.per_namespace, "a namespace", "PerNamespace");
  }
  return std::nullopt;
}

void Tally::Add(const std::string& node, const std::string& ns, int evictions) {
  total_ += evictions;
  if (limits_.per_node) by_node_[node] += evictions;
  if (limits_.per_namespace) by_namespace_[ns] += evictions;
}

}  // namespace rebalancer::planner
