#include "rebalancer/planner/scales.h"

#include <algorithm>
#include <utility>

namespace rebalancer::planner {

using strategies::Measure;
using strategies::Tier;

Scales::Scales(std::vector<strategies::Gauge> gauges, cluster::NodeId origin,
               std::vector<Measure> sought)
    : gauges_(std::move(gauges)), sought_(std::move(sought)) {
  std::ranges::stable_sort(gauges_, {}, &strategies::Gauge::measure);
  for (const strategies::Gauge& gauge : gauges_) at_origin_.push_back(gauge.cost(origin));
}

Weighing Scales::Weigh(cluster::NodeId landing) const {
  Weighing weighing;
  const bool cleans_up = sought_.front() == Measure::kNone;
  if (cleans_up) weighing.improves = Measure::kNone;
  std::optional<Tier> deciding;
  for (size_t i = 0; i < gauges_.size();) {
    const Measure measure = gauges_[i].measure;
    const Tier tier = TierOf(measure);
    int64_t change = 0;
    for (; i < gauges_.size() && gauges_[i].measure == measure; ++i) {
      const int64_t part = gauges_[i].cost(landing) - at_origin_[i];
      // Mending one hard rule does not pay for breaking another.
      if (part > 0 && tier == Tier::kHardRules && !weighing.worsens) weighing.worsens = measure;
      change += part;
    }
    if (change == 0 || cleans_up) continue;
    if (!deciding) deciding = tier;
    if (change > 0 && deciding == tier && !weighing.worsens) weighing.worsens = measure;
    if (change < 0 && !weighing.improves && std::ranges::count(sought_, measure) > 0)
      weighing.improves = measure;
  }
  if (!weighing.worsens) weighing.gain = weighing.improves;
  return weighing;
}

bool Scales::WatchesHardRules() const {
  return std::ranges::any_of(gauges_, [](const strategies::Gauge& gauge) {
    return gauge.measure == Measure::kRequiredAffinity || gauge.measure == Measure::kHardSpread;
  });
}

}  // namespace rebalancer::planner
