#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace rebalancer::api {

// A resource amount in thousandths, the precision that the API server keeps.
struct Quantity {
  // Larger amounts (over a pebibyte) saturate here, so that sums of a few cannot overflow.
  static constexpr int64_t kMaxMilli = int64_t{1} << 61;

  int64_t milli = 0;

  auto operator<=>(const Quantity&) const = default;
};

// Reads "100m", "1.5Gi" or "12e6", rounding up to a thousandth.
std::optional<Quantity> ParseQuantity(std::string_view text);

// The shortest usual spelling that reads back as the same amount.
std::string FormatQuantity(Quantity quantity);

// Sorted by resource name, without repeats.
using ResourceList = std::vector<std::pair<std::string, Quantity>>;

}  // namespace rebalancer::api
