#include <algorithm>
#include <cmath>

#include "../plugins.h"
#include "../resource_column.h"

namespace rebalancer::scheduler {
namespace {

// From 0 to 100.
int64_t Evenness(std::span<const double> shares) {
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

bool ScoreBalancedAllocation(const Cycle& cycle, std::span<const cluster::NodeId> nodes,
                             ScoreByNode& scores) {
  const cluster::Resources& requests = cycle.spec.resources.demand.requests;
  const auto requested = [&](std::string_view name) { return requests.Of(name) != 0; };
  if (cycle.version.balance_skips_empty_requests() &&
      std::ranges::none_of(cycle.profile.balanced_resources, requested)) {
    return false;
  }
  std::vector<ResourceColumn> resources;
  for (const std::string_view name : cycle.profile.balanced_resources) {
    if (const ResourceColumn resource(name); resource.CountsFor(requests))
      resources.push_back(resource);
  }
  std::vector<double> shares(resources.size());
  const auto evenness_with = [&](cluster::NodeId node, const cluster::Resources& added) {
    size_t count = 0;
    for (const ResourceColumn& resource : resources) {
      const int64_t allocatable = resource.In(cycle.nodes[node].allocatable);
      if (allocatable == 0) continue;
      const int64_t used = resource.In(cycle.cluster.load(node).requested) + resource.In(added);
      shares[count++] = std::min(1.0, static_cast<double>(used) / static_cast<double>(allocatable));
    }
    return Evenness(std::span(shares).first(count));
  };
  constexpr int64_t kHalf = kMaxScore / 2;
  const cluster::Resources nothing;
  for (const cluster::NodeId node : nodes) {
    const int64_t with = evenness_with(node, requests);
    scores[node] = cycle.version.balance_scores_the_change()
                       ? kHalf + (kHalf + with - evenness_with(node, nothing)) / 2
                       : with;
  }
  return true;
}

}  // namespace rebalancer::scheduler
