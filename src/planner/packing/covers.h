#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

// Which of a node's pods give back enough room. Amounts are by resource.
namespace rebalancer::planner {

using Amounts = std::vector<int64_t>;

// No fewer pods will do. Unset if not even all of them do.
std::optional<size_t> FewestToCover(std::span<const Amounts> pods, const Amounts& lacking);

// Calls `accept` with the indexes of `count` pods that cover what is lacking, smaller sets first,
// until it returns true. It gives up after a bounded effort.
bool FindCover(std::span<const Amounts> pods, const Amounts& lacking, size_t count,
               const std::function<bool(const std::vector<size_t>&)>& accept);

}  // namespace rebalancer::planner
