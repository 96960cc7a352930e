#include "rebalancer/planner/scales.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace rebalancer::planner {

using strategies::Measure;
using strategies::Tier;

namespace {

static_assert(strategies::kMeasureCount <= 16);

uint16_t BitOf(Measure measure) { return 1U << static_cast<uint32_t>(measure); }

std::optional<Measure> FirstAmong(uint16_t measures) {
  if (measures == 0) return std::nullopt;
  return static_cast<Measure>(std::countr_zero(measures));
}

// By measure: those of its tier.
const std::array<uint16_t, strategies::kMeasureCount> kPeers = [] {
  std::array<uint16_t, strategies::kMeasureCount> peers = {};
  for (size_t one = 0; one < peers.size(); ++one) {
    for (size_t other = 0; other < peers.size(); ++other) {
      if (TierOf(static_cast<Measure>(one)) == TierOf(static_cast<Measure>(other)))
        peers[one] |= 1U << other;
    }
  }
  return peers;
}();

}  // namespace

// What a landing does to each measure.
struct Scales::Shift {
  Measures rises = 0;
  Measures falls = 0;
  // Mending one hard rule does not pay for breaking another, even within a measure.
  Measures breaks = 0;

  bool operator==(const Shift&) const = default;
};

Scales::Scales(std::vector<strategies::Gauge> gauges, cluster::NodeId origin,
               std::span<const Measure> sought)
    : gauges_(std::move(gauges)), cleans_up_(sought.front() == Measure::kNone) {
  for (const Measure measure : sought) sought_ |= BitOf(measure);
  std::ranges::stable_sort(gauges_, {}, &strategies::Gauge::measure);
  for (const strategies::Gauge& gauge : gauges_)
    gauge.read({&origin, 1}, {&at_origin_.emplace_back(), 1});
}

Weighing Scales::Judge(const Shift& shift) const {
  const Measures changes = cleans_up_ ? 0 : shift.rises | shift.falls;
  const Measures deciding_tier = changes == 0 ? 0 : kPeers[std::countr_zero(changes)];
  Weighing weighing = {
      .improves = cleans_up_ ? Measure::kNone : FirstAmong(shift.falls & sought_),
      .worsens = FirstAmong(shift.breaks | (shift.rises & deciding_tier)),
  };
  if (!weighing.worsens) weighing.gain = weighing.improves;
  return weighing;
}

Weighing Scales::Weigh(cluster::NodeId landing) const { return Weigh({&landing, 1}).front(); }

std::vector<Weighing> Scales::Weigh(std::span<const cluster::NodeId> landings) const {
  const size_t count = landings.size();
  std::vector<Shift> shifts(count);
  std::vector<int64_t> costs(count);
  std::vector<int64_t> earlier;  // The change in the measure's gauges so far.
  for (size_t gauge = 0; gauge < gauges_.size(); ++gauge) {
    const Measure measure = gauges_[gauge].measure;
    const Measures bit = BitOf(measure);
    const int64_t at_origin = at_origin_[gauge];
    gauges_[gauge].read(landings, costs);
    if (TierOf(measure) == Tier::kHardRules) {
      for (size_t i = 0; i < count; ++i)
        shifts[i].breaks |= bit * static_cast<int>(costs[i] > at_origin);
    }
    for (size_t i = 0; i < earlier.size(); ++i) costs[i] += earlier[i];
    earlier.clear();
    if (gauge + 1 < gauges_.size() && gauges_[gauge + 1].measure == measure) {
      earlier = costs;
      for (int64_t& change : earlier) change -= at_origin;
      continue;
    }
    for (size_t i = 0; i < count; ++i) {
      shifts[i].rises |= bit * static_cast<int>(costs[i] > at_origin);
      shifts[i].falls |= bit * static_cast<int>(costs[i] < at_origin);
    }
  }
  std::vector<Weighing> weighings(count);
  Weighing weighing;
  for (size_t i = 0; i < count; ++i) {
    if (i == 0 || shifts[i] != shifts[i - 1]) weighing = Judge(shifts[i]);
    weighings[i] = weighing;
  }
  return weighings;
}

void Scales::KeepPromising(cluster::NodeSet& nodes) const {
  if (cleans_up_) return;
  cluster::NodeSet hopeless = nodes;
  for (const strategies::Gauge& gauge : gauges_) {
    if ((BitOf(gauge.measure) & sought_) == 0) continue;
    if (gauge.falls_only_on == nullptr) return;
    hopeless -= *gauge.falls_only_on;
  }
  nodes -= hopeless;
}

bool Scales::WatchesHardRules() const {
  return std::ranges::any_of(gauges_, [](const strategies::Gauge& gauge) {
    return gauge.measure == Measure::kRequiredAffinity || gauge.measure == Measure::kHardSpread;
  });
}

}  // namespace rebalancer::planner
