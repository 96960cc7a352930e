#include <algorithm>
#include <cmath>

#include "../plugins.h"
#include "../resource_column.h"

namespace rebalancer::scheduler {
namespace {

bool IsIgnored(const Profile& profile, std::string_view resource) {
  const size_t slash = resource.find('/');
  if (slash == std::string_view::npos || resource.find("kubernetes.io/") != std::string_view::npos)
    return false;
  return std::ranges::count(profile.ignored_resources, resource) > 0 ||
         std::ranges::count(profile.ignored_resource_groups, resource.substr(0, slash)) > 0;
}

int64_t ShapeAt(const std::vector<ShapePoint>& shape, int64_t utilization) {
  constexpr int64_t kScale = 10;
  const auto after = std::ranges::lower_bound(shape, utilization, {}, &ShapePoint::utilization);
  if (after == shape.end()) return shape.empty() ? 0 : shape.back().score * kScale;
  if (after == shape.begin()) return after->score * kScale;
  const ShapePoint& before = *(after - 1);
  return before.score * kScale + (after->score - before.score) * kScale *
                                     (utilization - before.utilization) /
                                     (after->utilization - before.utilization);
}

int64_t ScoreResource(const Profile& profile, int64_t used, int64_t allocatable) {
  used = std::min(used, allocatable);
  if (profile.fit_strategy == FitStrategy::kLeastAllocated)
    return (allocatable - used) * kMaxScore / allocatable;
  const int64_t utilization = used * kMaxScore / allocatable;
  return profile.fit_strategy == FitStrategy::kMostAllocated ? utilization
                                                             : ShapeAt(profile.shape, utilization);
}

}  // namespace

bool FitsResources(const Cycle& cycle, cluster::NodeId node, std::vector<std::string>* shortfalls) {
  const cluster::NodeRecord& record = cycle.nodes[node];
  const cluster::NodeLoad& load = cycle.cluster.load(node);
  bool fits = std::ssize(load.pods) < record.max_pods;
  if (!fits && shortfalls != nullptr) shortfalls->emplace_back("a pod slot");
  const auto need = [&](std::string_view name, int64_t amount, int64_t free) {
    if (amount <= 0 || amount <= free) return;
    fits = false;
    if (shortfalls != nullptr) shortfalls->push_back(cluster::DescribeAmount(name, amount));
  };
  const cluster::Resources& wanted = cycle.spec.resources.demand.requests;
  const cluster::Resources& has = record.allocatable;
  need("cpu", wanted.cpu, has.cpu - load.requested.cpu);
  need("memory", wanted.memory, has.memory - load.requested.memory);
  need("ephemeral-storage", wanted.ephemeral_storage,
       has.ephemeral_storage - load.requested.ephemeral_storage);
  for (const auto& [name, amount] : wanted.extended) {
    if (!IsIgnored(cycle.profile, name)) need(name, amount, has.Of(name) - load.requested.Of(name));
  }
  return fits;
}

void ScoreNodeResourcesFit(const Cycle& cycle, std::span<const cluster::NodeId> nodes,
                           ScoreByNode& scores) {
  struct Term {
    ResourceColumn resource;
    int64_t wanted;
    int64_t weight;
  };
  const cluster::Demand& demand = cycle.spec.resources.demand;
  std::vector<Term> terms;
  for (const WeightedResource& weighted : cycle.profile.fit_resources) {
    const ResourceColumn resource(weighted.name);
    if (resource.CountsFor(demand.requests))
      terms.push_back({resource, resource.In(demand.requests, demand.scored), weighted.weight});
  }
  const bool shaped = cycle.profile.fit_strategy == FitStrategy::kRequestedToCapacityRatio;
  for (const cluster::NodeId node : nodes) {
    const cluster::NodeLoad& load = cycle.cluster.load(node);
    const cluster::ScoredRequests& scored =
        cycle.version.scores_resident_sidecars() ? load.scored : load.scored_without_sidecars;
    int64_t sum = 0;
    int64_t weights = 0;
    for (const auto& [resource, wanted, weight] : terms) {
      const int64_t allocatable = resource.In(cycle.nodes[node].allocatable);
      if (allocatable == 0) continue;
      const int64_t used = resource.In(load.requested, scored) + wanted;
      const int64_t score = ScoreResource(cycle.profile, used, allocatable);
      if (shaped && score == 0) continue;
      sum += score * weight;
      weights += weight;
    }
    weights = std::max<int64_t>(weights, 1);
    scores[node] = shaped ? std::llround(static_cast<double>(sum) / static_cast<double>(weights))
                          : sum / weights;
  }
}

}  // namespace rebalancer::scheduler
