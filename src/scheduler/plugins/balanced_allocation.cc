#include <algorithm>
#include <cmath>

#include <absl/container/inlined_vector.h>

#include "../plugins.h"

namespace rebalancer::scheduler {
namespace {

// How evenly the node's resources would be used with `added` on top, from 0 to 100.
int64_t Evenness(const Cycle& cycle, cluster::NodeId node, const cluster::Resources& added) {
  absl::InlinedVector<double, 4> shares;
  for (const std::string_view name : cycle.profile.balanced_resources) {
    const int64_t allocatable = cycle.nodes[node].allocatable.Of(name);
    if (allocatable == 0 || (IsScalar(name) && cycle.spec.resources.demand.requests.Of(name) == 0))
      continue;
    const int64_t used = cycle.cluster.load(node).requested.Of(name) + added.Of(name);
    shares.push_back(std::min(1.0, static_cast<double>(used) / static_cast<double>(allocatable)));
  }
  double deviation = 0;
  if (shares.size() == 2) {
    deviation = std::abs((shares[0] - shares[1]) / 2);
  } else if (shares.size() > 2) {
    const auto count = static_cast<double>(shares.size());
    double sum = 0;
    for (const double share : shares) sum += share;
    double squares = 0;
    for (const double share : shares) squares += (share - sum / count) * (share - sum / count);
    deviation = std::sqrt(squares / count);
  }
  return static_cast<int64_t>((1 - deviation) * kMaxScore);
}

}  // namespace

std::optional<int64_t> ScoreBalancedAllocation(const Cycle& cycle, cluster::NodeId node) {
  const cluster::Resources& requests = cycle.spec.resources.demand.requests;
  const auto requested = [&](std::string_view name) { return requests.Of(name) != 0; };
  if (cycle.release.balance_skips_empty_requests() &&
      std::ranges::none_of(cycle.profile.balanced_resources, requested)) {
    return std::nullopt;
  }
  const int64_t with = Evenness(cycle, node, requests);
  if (!cycle.release.balance_scores_the_change()) return with;
  constexpr int64_t kHalf = kMaxScore / 2;
  return kHalf + (kHalf + with - Evenness(cycle, node, {})) / 2;
}

}  // namespace rebalancer::scheduler
