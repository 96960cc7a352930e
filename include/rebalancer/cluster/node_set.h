#pragma once

#include <bit>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace rebalancer::cluster {

// A node's place in name order.
using NodeId = uint32_t;
inline constexpr NodeId kNoNode = std::numeric_limits<NodeId>::max();

// Sets that are combined must be of the same cluster.
class NodeSet {
 public:
  NodeSet() = default;

  static NodeSet None(size_t nodes) {
    NodeSet set;
    set.words_.resize((nodes + 63) / 64);
    return set;
  }

  static NodeSet All(size_t nodes) {
    NodeSet set;
    set.words_.assign((nodes + 63) / 64, ~uint64_t{0});
    if (nodes % 64 != 0) set.words_.back() >>= 64 - nodes % 64;
    return set;
  }

  bool Contains(NodeId node) const { return ((words_[node / 64] >> (node % 64)) & 1) != 0; }
  void Add(NodeId node) { words_[node / 64] |= uint64_t{1} << (node % 64); }
  void Remove(NodeId node) { words_[node / 64] &= ~(uint64_t{1} << (node % 64)); }

  bool empty() const {
    uint64_t any = 0;
    for (const uint64_t word : words_) any |= word;
    return any == 0;
  }

  size_t Count() const {
    size_t count = 0;
    for (const uint64_t word : words_) count += std::popcount(word);
    return count;
  }

  NodeSet& operator&=(const NodeSet& other) {
    for (size_t i = 0; i < words_.size(); ++i) words_[i] &= other.words_[i];
    return *this;
  }

  NodeSet& operator|=(const NodeSet& other) {
    for (size_t i = 0; i < words_.size(); ++i) words_[i] |= other.words_[i];
    return *this;
  }

  NodeSet& operator-=(const NodeSet& other) {
    for (size_t i = 0; i < words_.size(); ++i) words_[i] &= ~other.words_[i];
    return *this;
  }

  template <typename Visit>
  void ForEach(Visit visit) const {
    for (size_t i = 0; i < words_.size(); ++i) {
      for (uint64_t word = words_[i]; word != 0; word &= word - 1) {
        visit(static_cast<NodeId>(i * 64 + std::countr_zero(word)));
      }
    }
  }

  // In order.
  std::vector<NodeId> Members() const {
    std::vector<NodeId> members(Count());
    auto next = members.begin();
    ForEach([&](NodeId node) { *next++ = node; });
    return members;
  }

  auto operator<=>(const NodeSet&) const = default;

 private:
  std::vector<uint64_t> words_;
};

}  // namespace rebalancer::cluster
