#include "resource_cache.h"

#include <algorithm>

namespace rebalancer::scheduler {

const ResourceVerdicts& ResourceCache::For(const Cycle& cycle) {
  // About 9 MB.
  constexpr size_t kMostNodeEntries = 1'500'000;
  const std::pair key(&cycle.profile, cycle.spec.resources.demand);
  if (verdicts_.size() * cycle.nodes.size() > kMostNodeEntries && !verdicts_.contains(key))
    verdicts_.clear();
  const auto [place, added] = verdicts_.try_emplace(key);
  ResourceVerdicts& verdicts = place->second;
  const cluster::NodeId nodes = cycle.nodes.size();
  if (added)
    verdicts = {cycle.NoNodes(), ScoreByNode(nodes), ScoreByNode(nodes),
                std::vector<uint32_t>(nodes)};

  stale_.clear();
  // Comparing a run at a time lets memcmp skip the unchanged majority.
  constexpr cluster::NodeId kRun = 64;
  const uint32_t* current = cycle.cluster.load_versions().data();
  uint32_t* seen = verdicts.load_versions.data();
  for (cluster::NodeId first = 0; first < nodes; first += kRun) {
    const cluster::NodeId end = std::min(first + kRun, nodes);
    if (std::equal(current + first, current + end, seen + first)) continue;
    for (cluster::NodeId node = first; node < end; ++node) {
      if (std::exchange(seen[node], current[node]) != current[node]) stale_.push_back(node);
    }
  }
  for (const cluster::NodeId node : stale_) {
    if (FitsResources(cycle, node)) {
      verdicts.fitting.Add(node);
    } else {
      verdicts.fitting.Remove(node);
    }
  }
  ScoreNodeResourcesFit(cycle, stale_, verdicts.fit);
  verdicts.balances = ScoreBalancedAllocation(cycle, stale_, verdicts.balance);
  return verdicts;
}

}  // namespace rebalancer::scheduler
