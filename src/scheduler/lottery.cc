#include "lottery.h"

#include <algorithm>
#include <limits>

namespace rebalancer::scheduler {
namespace {

// Starting points tried in each order, and twice as many in a sole one.
constexpr size_t kStarts = 32;
constexpr uint32_t kNoSlot = std::numeric_limits<uint32_t>::max();

// The feasible nodes of one class in some stretch of the scan. Only its best can win.
struct Cell {
  uint32_t node_class;
  NodeClass members;
  int64_t best;
  int32_t ties;
  double chance_each = 0;
};

// Gathers cells, one for each class.
class CellMerger {
 public:
  explicit CellMerger(const NodeClasses& classes) : slots_(classes.size(), kNoSlot) {}

  void Add(const Cell& part) {
    uint32_t& slot = slots_[part.node_class];
    if (slot == kNoSlot) {
      slot = static_cast<uint32_t>(cells_.size());
      cells_.push_back(part);
      return;
    }
    Cell& cell = cells_[slot];
    cell.members.count += part.members.count;
    cell.ties = (cell.best >= part.best ? cell.ties : 0) + (part.best >= cell.best ? part.ties : 0);
    cell.best = std::max(cell.best, part.best);
  }

  void Clear() {
    for (const Cell& cell : cells_) slots_[cell.node_class] = kNoSlot;
    cells_.clear();
  }

  std::span<Cell> cells() { return cells_; }
  const Cell& Of(uint32_t node_class) const { return cells_[slots_[node_class]]; }

 private:
  std::vector<uint32_t> slots_;
  std::vector<Cell> cells_;
};

// A stretch of the scan order. Samples are made of whole blocks, so each node is read only once.
struct Block {
  std::span<const cluster::NodeId> nodes;
  size_t first_cell;
  size_t cell_count;
  size_t feasible;
};

class Lottery {
 public:
  explicit Lottery(const Contest& contest)
      : contest_(contest),
        classes_(Classify(contest)),
        merger_(classes_),
        chances_(contest.own_scores.size()) {}

  // Each of `starts` samples of this order gets the chance `each`.
  void Scan(const ScanOrder& order, size_t starts, double each) {
    CutIntoBlocks(order, starts);
    for (size_t first = 0; first < starts; ++first) Sample(first, each);
    for (const Block& block : blocks_) CreditWinners(block);
  }

  std::vector<Landing> Landings() const {
    std::vector<Landing> landings;
    for (cluster::NodeId node = 0; node < chances_.size(); ++node) {
      if (chances_[node] > 0) landings.push_back({node, chances_[node]});
    }
    return landings;
  }

 private:
  static NodeClasses Classify(const Contest& contest) {
    NodeClasses classes(contest.own_scores.size());
    for (const WeightedScore& relative : contest.relative_scores)
      relative.score->Distinguish(classes);
    return classes;
  }

  std::span<Cell> CellsOf(const Block& block) {
    return std::span(cells_).subspan(block.first_cell, block.cell_count);
  }

  void CutIntoBlocks(std::span<const cluster::NodeId> order, size_t count) {
    blocks_.clear();
    cells_.clear();
    for (size_t i = 0; i < count; ++i) {
      const size_t begin = order.size() * i / count;
      Block block = {.nodes = order.subspan(begin, order.size() * (i + 1) / count - begin),
                     .first_cell = cells_.size()};
      merger_.Clear();
      for (const cluster::NodeId node : block.nodes) {
        if (!contest_.feasible.Contains(node)) continue;
        merger_.Add({classes_.Of(node), {node, 1}, contest_.own_scores[node], 1});
        ++block.feasible;
      }
      block.cell_count = merger_.cells().size();
      cells_.insert(cells_.end(), merger_.cells().begin(), merger_.cells().end());
      blocks_.push_back(block);
    }
  }

  void Sample(size_t first, double chance) {
    const auto block_at = [&](size_t offset) -> const Block& {
      return blocks_[(first + offset) % blocks_.size()];
    };
    // Rounding down errs towards a smaller sample, and so towards less confidence.
    size_t length = 0;
    merger_.Clear();
    for (size_t found = 0; length < blocks_.size(); ++length) {
      const Block& block = block_at(length);
      if (found > 0 && found + block.feasible > contest_.sample_size) break;
      found += block.feasible;
      for (const Cell& cell : CellsOf(block)) merger_.Add(cell);
    }
    ShareAmongBest(merger_.cells(), chance);
    for (size_t offset = 0; offset < length; ++offset) {
      for (Cell& cell : CellsOf(block_at(offset))) {
        const Cell& whole = merger_.Of(cell.node_class);
        if (cell.best == whole.best) cell.chance_each += whole.chance_each;
      }
    }
  }

  void ShareAmongBest(std::span<Cell> cells, double chance) {
    sample_.clear();
    totals_.clear();
    for (const Cell& cell : cells) {
      sample_.push_back(cell.members);
      totals_.push_back(cell.best);
    }
    scores_.resize(cells.size());
    for (const WeightedScore& relative : contest_.relative_scores) {
      relative.score->Score(sample_, scores_);
      for (size_t i = 0; i < cells.size(); ++i) totals_[i] += relative.weight * scores_[i];
    }
    const int64_t top = std::ranges::max(totals_);
    int32_t ties = 0;
    for (size_t i = 0; i < cells.size(); ++i) ties += totals_[i] == top ? cells[i].ties : 0;
    for (size_t i = 0; i < cells.size(); ++i)
      cells[i].chance_each = totals_[i] == top ? chance / ties : 0;
  }

  void CreditWinners(const Block& block) {
    for (const Cell& cell : CellsOf(block)) {
      if (cell.chance_each == 0) continue;
      for (const cluster::NodeId node : block.nodes) {
        if (contest_.own_scores[node] == cell.best && classes_.Of(node) == cell.node_class &&
            contest_.feasible.Contains(node)) {
          chances_[node] += cell.chance_each;
        }
      }
    }
  }

  const Contest& contest_;
  NodeClasses classes_;
  CellMerger merger_;
  std::vector<double> chances_;
  std::vector<Block> blocks_;
  std::vector<Cell> cells_;
  std::vector<NodeClass> sample_;
  std::vector<int64_t> totals_;
  std::vector<int64_t> scores_;
};

}  // namespace

std::vector<Landing> DrawLandings(const Contest& contest) {
  const size_t feasible = contest.feasible.Count();
  if (feasible == 0) return {};
  Lottery lottery(contest);
  if (feasible <= contest.sample_size) {
    lottery.Scan(contest.orders.front(), 1, 1);
  } else {
    const size_t starts = contest.orders.size() == 1 ? 2 * kStarts : kStarts;
    const double each = 1.0 / static_cast<double>(starts * contest.orders.size());
    for (const ScanOrder& order : contest.orders) lottery.Scan(order, starts, each);
  }
  return lottery.Landings();
}

}  // namespace rebalancer::scheduler
