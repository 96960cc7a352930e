#include <algorithm>
#include <utility>

#include "../plugins.h"

namespace rebalancer::scheduler {
namespace {

class Share : public RelativeScore {
 public:
  Share(std::vector<int32_t> raw, Direction direction)
      : raw_(std::move(raw)), direction_(direction) {}

  void Distinguish(NodeClasses& classes) const override {
    if (!raw_.empty()) classes.Split(raw_);
  }

  void Score(std::span<const NodeClass> sample, std::span<int64_t> scores) const override {
    int64_t largest = 0;
    if (!raw_.empty()) {
      for (const NodeClass& member : sample)
        largest = std::max<int64_t>(largest, raw_[member.node]);
    }
    for (size_t i = 0; i < sample.size(); ++i) {
      const int64_t share = largest == 0 ? 0 : kMaxScore * raw_[sample[i].node] / largest;
      scores[i] = direction_ == Direction::kMoreIsBetter ? share : kMaxScore - share;
    }
  }

 private:
  std::vector<int32_t> raw_;  // Empty: 0 everywhere.
  Direction direction_;
};

}  // namespace

std::unique_ptr<RelativeScore> ShareOfLargest(std::vector<int32_t> raw_by_node,
                                              Direction direction) {
  return std::make_unique<Share>(std::move(raw_by_node), direction);
}

}  // namespace rebalancer::scheduler
