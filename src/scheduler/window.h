#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "node_classes.h"

namespace rebalancer::scheduler {

inline constexpr uint32_t kNoSlot = std::numeric_limits<uint32_t>::max();

// The feasible nodes of one class in some stretch of the scan. Only its best can win.
struct Cell {
  uint32_t node_class;
  NodeClass members;
  int64_t best;
  int32_t ties;
  double chance_each = 0;
  Cell* next = nullptr;  // Of its class, round the scan order. For a sum, its first part.
};

// A sample that slides round the scan order, with its cells summed by class.
class Window {
 public:
  explicit Window(uint32_t classes) : slots_(classes, kNoSlot), following_(classes) {}

  // Starts empty. `cells` are in scan order, in which they must be added and removed.
  void Open(std::span<Cell> cells) {
    for (const Cell& sum : sums_) slots_[sum.node_class] = kNoSlot;
    sums_.clear();
    // The second round links each class's last cell to its first.
    for (int round = 0; round < 2; ++round) {
      for (Cell& cell : std::views::reverse(cells))
        cell.next = std::exchange(following_[cell.node_class], &cell);
    }
  }

  void Add(Cell& part) {
    uint32_t& slot = slots_[part.node_class];
    if (slot != kNoSlot) return Merge(part, sums_[slot]);
    slot = static_cast<uint32_t>(sums_.size());
    sums_.emplace_back(part).next = &part;
  }

  void Remove(const Cell& part) {
    Cell& sum = sums_[slots_[part.node_class]];
    sum.next = part.next;
    sum.members.count -= part.members.count;
    sum.ties -= part.best == sum.best ? part.ties : 0;
    if (sum.members.count == 0) {
      sum = sums_.back();
      slots_[sum.node_class] = slots_[part.node_class];
      slots_[part.node_class] = kNoSlot;
      sums_.pop_back();
    } else if (sum.ties == 0) {
      const int32_t count = std::exchange(sum.members.count, 0);
      sum.best = -1;
      for (Cell* left = sum.next; sum.members.count < count; left = left->next) Merge(*left, sum);
    }
  }

  std::span<const Cell> sums() const { return sums_; }

  // Adds to the chance of each of the sum's best nodes.
  static void Credit(const Cell& sum, double chance) {
    int32_t ties = sum.ties;
    for (Cell* part = sum.next; ties > 0; part = part->next) {
      const bool leads = part->best == sum.best;
      part->chance_each += leads ? chance : 0;
      ties -= leads ? part->ties : 0;
    }
  }

 private:
  static void Merge(const Cell& part, Cell& sum) {
    sum.members.count += part.members.count;
    sum.ties = (sum.best >= part.best ? sum.ties : 0) + (part.best >= sum.best ? part.ties : 0);
    sum.best = std::max(sum.best, part.best);
  }

  std::vector<uint32_t> slots_;   // By class: its place in `sums_`.
  std::vector<Cell*> following_;  // By class. Scratch space.
  std::vector<Cell> sums_;
};

}  // namespace rebalancer::scheduler
