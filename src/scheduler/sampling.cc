#include "sampling.h"

#include <algorithm>

#include "window.h"

namespace rebalancer::scheduler {
namespace {

// A stretch of the scan order. Samples are made of whole blocks, so each node is read only once.
struct Block {
  size_t first_cell;
  size_t cell_count;
  size_t feasible;
};

// The nodes of one class in the block that is being read.
struct Standing {
  int64_t best = 0;
  int32_t count = 0;
  uint32_t cell = kNoSlot;
};

// Written as a comparison, it would be compiled to a branch that is often mispredicted.
int32_t OneUnlessNegative(int64_t value) {
  return static_cast<int32_t>(~static_cast<uint64_t>(value) >> 63);
}

class Sampler {
 public:
  explicit Sampler(const SamplingInput& input)
      : input_(input),
        classes_(Classify(input)),
        window_(classes_.size()),
        standings_(classes_.size()),
        chances_(input.own_scores.size()),
        credited_(cluster::NodeSet::None(chances_.size())) {}

  // Each of `starts` samples of this order gets the chance `each`.
  void Scan(const ScanOrder& order, size_t starts, double each) {
    CutIntoBlocks(order, starts);
    window_.Open(cells_);
    Slide(each);
    for (const auto& [node, cell] : leaders_) {
      if (cells_[cell].chance_each == 0) continue;
      chances_[node] += cells_[cell].chance_each;
      credited_.Add(node);
    }
  }

  std::vector<Landing> Landings() const {
    std::vector<Landing> landings(credited_.Count());
    auto next = landings.begin();
    credited_.ForEach([&](cluster::NodeId node) { *next++ = {node, chances_[node]}; });
    return landings;
  }

 private:
  // A node that has its cell's best score.
  struct Leader {
    cluster::NodeId node;
    uint32_t cell;
  };

  static NodeClasses Classify(const SamplingInput& input) {
    NodeClasses classes(input.own_scores.size());
    for (const WeightedScore& relative : input.relative_scores)
      relative.score->Distinguish(classes);
    return classes;
  }

  std::span<Cell> CellsOf(const Block& block) {
    return std::span(cells_).subspan(block.first_cell, block.cell_count);
  }

  void CutIntoBlocks(std::span<const cluster::NodeId> order, size_t count) {
    blocks_.clear();
    cells_.clear();
    leaders_.clear();
    contenders_.resize(order.size() / count + 1);
    for (size_t i = 0; i < count; ++i) AddBlock(BlockOf(order, i, count));
  }

  // Most of a prediction's time goes here. Nodes come in runs of one class, and the loop over a run
  // is free of other branches. Returns those that led their class when they were read.
  std::span<const cluster::NodeId> FindContenders(std::span<const cluster::NodeId> nodes) {
    const std::span<const int64_t> scores = input_.own_scores;
    const std::span<const uint32_t> class_of = classes_.by_node();
    auto contender = contenders_.begin();
    for (auto node = nodes.begin(); node != nodes.end();) {
      const uint32_t run = class_of[*node];
      Standing standing = standings_[run];
      do {
        const int64_t score = scores[*node];
        *contender = *node;
        contender += OneUnlessNegative(score - standing.best);
        standing.best = std::max(standing.best, score);
        standing.count += OneUnlessNegative(score);
      } while (++node != nodes.end() && class_of[*node] == run);
      standings_[run] = standing;
    }
    return {contenders_.begin(), contender};
  }

  std::span<const cluster::NodeId> FindLeaders(std::span<const cluster::NodeId> nodes) {
    auto leader = contenders_.begin();
    for (const cluster::NodeId node : FindContenders(nodes)) {
      *leader = node;
      leader += input_.own_scores[node] == standings_[classes_.Of(node)].best ? 1 : 0;
    }
    return {contenders_.begin(), leader};
  }

  void AddBlock(std::span<const cluster::NodeId> nodes) {
    Block& block = blocks_.emplace_back(Block{.first_cell = cells_.size()});
    for (const cluster::NodeId node : FindLeaders(nodes)) {
      Standing& standing = standings_[classes_.Of(node)];
      if (standing.cell == kNoSlot) {
        standing.cell = static_cast<uint32_t>(cells_.size());
        cells_.push_back({classes_.Of(node), {node, standing.count}, standing.best, 0});
        block.feasible += standing.count;
      }
      ++cells_[standing.cell].ties;
      leaders_.push_back({node, standing.cell});
    }
    block.cell_count = cells_.size() - block.first_cell;
    for (const Cell& cell : CellsOf(block)) standings_[cell.node_class] = {};
  }

  // Scores the sample that starts at each block.
  void Slide(double chance) {
    size_t end = 0;
    size_t found = 0;
    for (size_t first = 0; first < blocks_.size(); ++first) {
      // Rounding down errs towards a smaller sample, and so towards less confidence.
      for (; end < first + blocks_.size(); ++end) {
        const Block& block = blocks_[end % blocks_.size()];
        if (found > 0 && found + block.feasible > input_.sample_size) break;
        found += block.feasible;
        for (Cell& cell : CellsOf(block)) window_.Add(cell);
      }
      ShareAmongBest(window_.sums(), chance);
      found -= blocks_[first].feasible;
      for (const Cell& cell : CellsOf(blocks_[first])) window_.Remove(cell);
    }
  }

  void ShareAmongBest(std::span<const Cell> cells, double chance) {
    sample_.resize(cells.size());
    totals_.resize(cells.size());
    scores_.resize(cells.size());
    for (size_t i = 0; i < cells.size(); ++i) {
      sample_[i] = cells[i].members;
      totals_[i] = cells[i].best;
    }
    for (const WeightedScore& relative : input_.relative_scores) {
      relative.score->Score(sample_, scores_);
      for (size_t i = 0; i < cells.size(); ++i) totals_[i] += relative.weight * scores_[i];
    }
    const int64_t top = std::ranges::max(totals_);
    int32_t ties = 0;
    for (size_t i = 0; i < cells.size(); ++i) ties += totals_[i] == top ? cells[i].ties : 0;
    for (size_t i = 0; i < cells.size(); ++i) {
      if (totals_[i] == top) Window::Credit(cells[i], chance / ties);
    }
  }

  const SamplingInput& input_;
  NodeClasses classes_;
  Window window_;
  std::vector<Standing> standings_;  // By class.
  std::vector<double> chances_;
  cluster::NodeSet credited_;
  std::vector<cluster::NodeId> contenders_;
  std::vector<Leader> leaders_;
  std::vector<Block> blocks_;
  std::vector<Cell> cells_;
  std::vector<NodeClass> sample_;
  std::vector<int64_t> totals_;
  std::vector<int64_t> scores_;
};

}  // namespace

std::vector<Landing> SampleLandings(const SamplingInput& input) {
  Sampler sampler(input);
  if (input.feasible <= input.sample_size) {
    sampler.Scan(input.orders.front(), 1, 1);
  } else {
    const size_t starts = BlocksInEach(input.orders.size());
    const double each = 1.0 / static_cast<double>(starts * input.orders.size());
    for (const ScanOrder& order : input.orders) sampler.Scan(order, starts, each);
  }
  return sampler.Landings();
}

}  // namespace rebalancer::scheduler
