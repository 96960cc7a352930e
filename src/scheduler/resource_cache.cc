#include "resource_cache.h"

#include <algorithm>

namespace rebalancer::scheduler {
namespace {

// Nodes are looked at a run at a time, to skip the unchanged majority.
constexpr size_t kNodesInARun = 64;

}  // namespace

void ResourceCache::NoteChanges(const cluster::Cluster& cluster) {
  const std::vector<uint32_t>& current = cluster.load_versions();
  load_versions_.resize(current.size());
  changed_.resize(current.size());
  run_changed_.resize((current.size() + kNodesInARun - 1) / kNodesInARun);
  ++clock_;
  for (size_t first = 0; first < current.size(); first += kNodesInARun) {
    const size_t end = std::min(first + kNodesInARun, current.size());
    if (std::equal(&current[first], current.data() + end, &load_versions_[first])) continue;
    run_changed_[first / kNodesInARun] = clock_;
    for (size_t node = first; node < end; ++node) {
      if (std::exchange(load_versions_[node], current[node]) != current[node])
        changed_[node] = clock_;
    }
  }
}

void ResourceCache::FindStale(uint64_t as_of) {
  stale_.clear();
  for (size_t first = 0; first < changed_.size(); first += kNodesInARun) {
    if (run_changed_[first / kNodesInARun] <= as_of) continue;
    for (size_t node = first; node < std::min(first + kNodesInARun, changed_.size()); ++node) {
      if (changed_[node] > as_of) stale_.push_back(static_cast<cluster::NodeId>(node));
    }
  }
}

const ResourceVerdicts& ResourceCache::For(const Cycle& cycle) {
  // About 4 MB.
  constexpr size_t kMostNodeEntries = 2'000'000;
  const std::pair key(&cycle.profile, cycle.spec.resources.demand);
  if (verdicts_.size() * cycle.nodes.size() > kMostNodeEntries && !verdicts_.contains(key))
    verdicts_.clear();
  const auto [place, added] = verdicts_.try_emplace(key);
  ResourceVerdicts& verdicts = place->second;
  const cluster::NodeId nodes = cycle.nodes.size();
  if (added) verdicts = {cycle.NoNodes(), ScoreByNode(nodes), ScoreByNode(nodes)};

  NoteChanges(cycle.cluster);
  FindStale(std::exchange(verdicts.as_of, clock_));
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
