#include "packing/covers.h"

#include <algorithm>
#include <numeric>

namespace rebalancer::planner {
namespace {

class CoverSearch {
 public:
  CoverSearch(std::span<const Amounts> pods, const Amounts& lacking)
      : pods_(pods), order_(pods.size()) {
    for (const Amounts& pod : pods) {
      double& size = sizes_.emplace_back();
      for (size_t i = 0; i < lacking.size(); ++i)
        size += lacking[i] > 0 ? static_cast<double>(pod[i]) / static_cast<double>(lacking[i]) : 0;
    }
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::stable_sort(order_, std::greater(), [&](size_t pod) { return sizes_[pod]; });
    for (const size_t pod : order_) sorted_.push_back(pods[pod]);
  }

  // With their sizes.
  std::vector<std::pair<double, std::vector<size_t>>> found;

  void Extend(size_t first, const Amounts& lacking, size_t count, double size) {
    if (count == 0) {
      if (std::ranges::max(lacking) <= 0) found.emplace_back(size, chosen_);
      return;
    }
    for (size_t next = first; next < order_.size() && --steps_left_ > 0; ++next) {
      if (FewestToCover(std::span(sorted_).subspan(next), lacking).value_or(count + 1) > count)
        return;
      Amounts rest = lacking;
      for (size_t i = 0; i < rest.size(); ++i) rest[i] -= pods_[order_[next]][i];
      chosen_.push_back(order_[next]);
      Extend(next + 1, rest, count - 1, size + sizes_[order_[next]]);
      chosen_.pop_back();
    }
  }

 private:
  std::span<const Amounts> pods_;
  std::vector<size_t> order_;
  std::vector<Amounts> sorted_;
  std::vector<double> sizes_;
  std::vector<size_t> chosen_;
  int steps_left_ = 2000;
};

}  // namespace

std::optional<size_t> FewestToCover(std::span<const Amounts> pods, const Amounts& lacking) {
  size_t fewest = 0;
  std::vector<int64_t> amounts(pods.size());
  for (size_t i = 0; i < lacking.size(); ++i) {
    if (lacking[i] <= 0) continue;
    std::ranges::transform(pods, amounts.begin(), [i](const Amounts& pod) { return pod[i]; });
    std::ranges::sort(amounts, std::greater());
    size_t taken = 0;
    for (int64_t left = lacking[i]; left > 0; left -= amounts[taken++]) {
      if (taken == amounts.size()) return std::nullopt;
    }
    fewest = std::max(fewest, taken);
  }
  return fewest;
}

bool FindCover(std::span<const Amounts> pods, const Amounts& lacking, size_t count,
               const std::function<bool(const std::vector<size_t>&)>& accept) {
  constexpr size_t kMostTried = 12;
  CoverSearch search(pods, lacking);
  search.Extend(0, lacking, count, 0);
  std::ranges::sort(search.found);
  search.found.resize(std::min(search.found.size(), kMostTried));
  return std::ranges::any_of(search.found, [&](const auto& cover) { return accept(cover.second); });
}

}  // namespace rebalancer::planner
