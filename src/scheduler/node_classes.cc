#include "node_classes.h"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>

#include <absl/container/flat_hash_map.h>

namespace rebalancer::scheduler {

void NodeClasses::Split(std::span<const int32_t> value_by_node) {
  struct Seen {
    uint64_t key = 0;
    uint32_t node_class = 0;
  };
  // There are mostly a handful of classes, which this finds without hashing.
  std::array<Seen, 64> recent;
  absl::flat_hash_map<uint64_t, uint32_t> split;
  const auto reclassify = [&](size_t node) {
    const auto value = static_cast<uint32_t>(value_by_node[node]);
    if (value == 0) return;
    const uint64_t key = uint64_t{class_of_[node]} << 32 | value;
    Seen& seen = recent[(class_of_[node] * 7 + value) % recent.size()];
    if (seen.key != key) {
      const auto [place, added] = split.try_emplace(key, size_);
      size_ += added ? 1 : 0;
      seen = {key, place->second};
    }
    class_of_[node] = seen.node_class;
  };
  // Values are mostly counts of a few pods, so most runs are all 0.
  constexpr size_t kRun = 16;
  size_t node = 0;
  for (; node + kRun <= class_of_.size(); node += kRun) {
    const auto run = value_by_node.subspan(node).first<kRun>();
    if (std::accumulate(run.begin(), run.end(), 0, std::bit_or()) == 0) continue;
    for (size_t i = 0; i < kRun; ++i) reclassify(node + i);
  }
  for (; node < class_of_.size(); ++node) reclassify(node);
}

void NodeClasses::Split(const cluster::Topology& topology) {
  // Numbering every pair of class and domain needs no lookup, but leaves numbers unused.
  constexpr size_t kMostPairs = 1024;
  if (size_ * topology.size() > kMostPairs) return Split(topology.domain_of);
  const auto domains = static_cast<uint32_t>(topology.size());
  std::ranges::transform(
      class_of_, topology.domain_of, class_of_.begin(),
      [domains](uint32_t old, cluster::DomainId domain) { return old * domains + domain; });
  size_ *= domains;
}

}  // namespace rebalancer::scheduler
