#include "packing/packing_search.h"

#include <algorithm>
#include <array>

namespace rebalancer::planner {
namespace {

using cluster::NodeId;

// In Packer::work, of which a core does some 200 million a second.
constexpr int64_t kWorkForExchanges = 150'000'000;
constexpr int kExchangesWithoutGain = 1500;
constexpr int kEjectionsInAnExchange = 40;
constexpr int kEjectionsAtTheEnd = 200;
// What a move costs, as a share of what the average move frees.
constexpr double kPriceOfAMove = 0.25;
constexpr double kRoundingError = 1e-12;
constexpr double kTieBreak = 1e-3;

class Search {
 public:
  explicit Search(Packer& packer) : packer_(packer), nodes_(packer.problem().nodes) {
    double value = 0;
    for (NodeId node = 0; node < nodes_.size(); ++node) {
      if (nodes_[node].value <= 0) continue;
      candidates_.push_back(node);
      value += nodes_[node].value;
    }
    move_price_ = kPriceOfAMove * value /
                  static_cast<double>(std::max<size_t>(packer.problem().pods.size(), 1));
  }

  std::vector<NodeId> Run() && {
    // Few moves first; or little of what is scarce first, which can free more.
    const std::array<std::vector<NodeId>, 2> orders = {
        Ranked([&](NodeId node) {
          return static_cast<double>(nodes_[node].pods.size()) + kTieBreak * SizeOfPods(node);
        }),
        Ranked([&](NodeId node) { return RoomTakenAway(node); })};
    std::array<double, 2> scores = {};
    for (size_t i = 0; i < orders.size(); ++i) {
      packer_.RollBackTo(0);
      FreeInOrder(orders[i]);
      scores[i] = Score();
    }
    if (scores[0] >= scores[1]) {
      packer_.RollBackTo(0);
      FreeInOrder(orders[0]);
    }
    Exchange();
    while (FreeMore(kEjectionsAtTheEnd)) continue;
    return orders[0];
  }

 private:
  template <typename Cost>
  std::vector<NodeId> Ranked(Cost cost) const {
    std::vector<double> costs(nodes_.size());
    for (const NodeId node : candidates_) costs[node] = cost(node) / nodes_[node].value;
    std::vector<NodeId> order = candidates_;
    std::ranges::stable_sort(order, {}, [&](NodeId node) { return costs[node]; });
    return order;
  }

  double RoomTakenAway(NodeId node) const {
    return SizeOfPods(node) + (nodes_[node].receives ? packer_.SizeOf(nodes_[node].headroom) : 0);
  }

  double SizeOfPods(NodeId node) const {
    double size = 0;
    for (const int32_t pod : nodes_[node].pods)
      size += packer_.SizeOf(packer_.problem().pods[pod].requests);
    return size;
  }

  // Any node is worth freeing, however many pods it has.
  double Worth(NodeId node) const {
    const double value = nodes_[node].value;
    const double cost = move_price_ * static_cast<double>(nodes_[node].pods.size());
    return value * value / (value + cost);
  }

  double Score() const {
    double score = 0;
    for (const NodeId node : candidates_) score += packer_.IsFreed(node) ? Worth(node) : 0;
    return score;
  }

  // The nodes that must stay are filled first, and then those least likely to go.
  void FreeInOrder(const std::vector<NodeId>& order) {
    candidates_ = order;
    std::vector<NodeId> receivers;
    for (NodeId node = 0; node < nodes_.size(); ++node) {
      if (nodes_[node].value <= 0) receivers.push_back(node);
    }
    receivers.insert(receivers.end(), order.rbegin(), order.rend());
    std::erase_if(receivers, [&](NodeId node) { return !nodes_[node].receives; });
    packer_.SetOrder(std::move(receivers));
    FreeMore(kEjectionsInAnExchange / 4);
  }

  // Once the easy nodes have gone, a long run of failures shows that the rest will fail too.
  bool FreeMore(int effort) {
    bool freed = false;
    int64_t last_success = packer_.work();
    for (const NodeId node : candidates_) {
      if (packer_.IsFreed(node)) continue;
      const bool tired = packer_.work() > last_success + kWorkForExchanges / 2;
      if (!packer_.TryToFree(node, tired ? 0 : effort)) continue;
      freed = true;
      last_success = packer_.work();
    }
    return freed;
  }

  // Keeps a node or two after all, and frees others in their place if that is no worse.
  void Exchange() {
    constexpr size_t kTried = 6;
    const int64_t end = packer_.work() + kWorkForExchanges;
    const auto rounds = static_cast<int64_t>(
        std::min<size_t>(kExchangesWithoutGain, 4 * candidates_.size() * candidates_.size()));
    double score = Score();
    packer_.ForgetHistory();
    for (int64_t idle = 0; idle < rounds && packer_.work() < end; ++idle) {
      std::array<std::vector<NodeId>, 2> by_fate;
      for (const NodeId node : candidates_) by_fate[packer_.IsFreed(node) ? 1 : 0].push_back(node);
      auto& [staying, freed] = by_fate;
      if (staying.empty() || freed.empty()) break;
      const size_t mark = packer_.Mark();
      std::vector<NodeId> tries = Draw(staying, kTried);
      for (const NodeId node : Draw(freed, 1 + packer_.RandomBelow(3))) {
        packer_.Keep(node);
        tries.push_back(node);
      }
      for (const NodeId node : tries) packer_.TryToFree(node, kEjectionsInAnExchange);
      const double now = Score();
      if (now < score * (1 - kRoundingError) || !packer_.SharesHold()) {
        packer_.RollBackTo(mark);
      } else if (now > score * (1 + kRoundingError)) {
        score = now;
        idle = 0;
        packer_.ForgetHistory();
      }
    }
    packer_.RollBackTo(0);
  }

  std::vector<NodeId> Draw(std::vector<NodeId>& nodes, size_t count) {
    std::vector<NodeId> drawn;
    while (drawn.size() < count && !nodes.empty()) {
      std::swap(nodes[packer_.RandomBelow(nodes.size())], nodes.back());
      drawn.push_back(nodes.back());
      nodes.pop_back();
    }
    return drawn;
  }

  Packer& packer_;
  const std::vector<PackingProblem::Node>& nodes_;
  std::vector<NodeId> candidates_;
  double move_price_;
};

}  // namespace

std::vector<NodeId> SearchForPacking(Packer& packer) { return Search(packer).Run(); }

}  // namespace rebalancer::planner
