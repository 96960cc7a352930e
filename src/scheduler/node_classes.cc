#include "node_classes.h"

#include <array>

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
  for (size_t node = 0; node < class_of_.size(); ++node) {
    const auto value = static_cast<uint32_t>(value_by_node[node]);
    if (value == 0) continue;
    const uint64_t key = uint64_t{class_of_[node]} << 32 | value;
    Seen& seen = recent[(class_of_[node] * 7 + value) % recent.size()];
    if (seen.key != key) {
      const auto [place, added] = split.try_emplace(key, size_);
      size_ += added ? 1 : 0;
      seen = {key, place->second};
    }
    class_of_[node] = seen.node_class;
  }
}

}  // namespace rebalancer::scheduler
