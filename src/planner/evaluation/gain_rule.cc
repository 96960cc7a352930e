#include "evaluation/gain_rule.h"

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
struct GainRule::Shift {
  Measures rises = 0;
  Measures falls = 0;
  // Mending one hard rule does not pay for breaking another, even within a measure.
  Measures breaks = 0;

  bool operator==(const Shift&) const = default;
};

GainRule::GainRule(std::vector<strategies::PlacementCost> costs, cluster::NodeId origin,
                   std::span<const Measure> sought, Standard standard)
    : costs_(std::move(costs)), cleans_up_(sought.front() == Measure::kNone), standard_(standard) {
  for (const Measure measure : sought) sought_ |= BitOf(measure);
  std::ranges::stable_sort(costs_, {}, &strategies::PlacementCost::measure);
  for (const strategies::PlacementCost& cost : costs_)
    cost.read({&origin, 1}, {&at_origin_.emplace_back(), 1});
}

LandingVerdict GainRule::VerdictOn(const Shift& shift) const {
  if (standard_ == Standard::kNoHarm) {
    const std::optional<Measure> worsens = FirstAmong(shift.breaks | shift.rises);
    return {FirstAmong(sought_), worsens, worsens ? std::nullopt : FirstAmong(sought_)};
  }
  const Measures changes = cleans_up_ ? 0 : shift.rises | shift.falls;
  const Measures deciding_tier = changes == 0 ? 0 : kPeers[std::countr_zero(changes)];
  LandingVerdict verdict = {
      .improves = cleans_up_ ? Measure::kNone : FirstAmong(shift.falls & sought_),
      .worsens = FirstAmong(shift.breaks | (shift.rises & deciding_tier)),
  };
  if (!verdict.worsens) verdict.gain = verdict.improves;
  return verdict;
}

LandingVerdict GainRule::Judge(cluster::NodeId landing) const {
  return Judge({&landing, 1}).front();
}

std::vector<LandingVerdict> GainRule::Judge(std::span<const cluster::NodeId> landings) const {
  const size_t count = landings.size();
  std::vector<Shift> shifts(count);
  std::vector<int64_t> readings(count);
  std::vector<int64_t> earlier;  // The change in the measure's costs so far.
  for (size_t cost = 0; cost < costs_.size(); ++cost) {
    const Measure measure = costs_[cost].measure;
    const Measures bit = BitOf(measure);
    const int64_t at_origin = at_origin_[cost];
    costs_[cost].read(landings, readings);
    if (TierOf(measure) == Tier::kHardRules) {
      for (size_t i = 0; i < count; ++i)
        shifts[i].breaks |= bit * static_cast<int>(readings[i] > at_origin);
    }
    for (size_t i = 0; i < earlier.size(); ++i) readings[i] += earlier[i];
    earlier.clear();
    if (cost + 1 < costs_.size() && costs_[cost + 1].measure == measure) {
      earlier = readings;
      for (int64_t& change : earlier) change -= at_origin;
      continue;
    }
    for (size_t i = 0; i < count; ++i) {
      shifts[i].rises |= bit * static_cast<int>(readings[i] > at_origin);
      shifts[i].falls |= bit * static_cast<int>(readings[i] < at_origin);
    }
  }
  std::vector<LandingVerdict> verdicts(count);
  LandingVerdict verdict;
  for (size_t i = 0; i < count; ++i) {
    if (i == 0 || shifts[i] != shifts[i - 1]) verdict = VerdictOn(shifts[i]);
    verdicts[i] = verdict;
  }
  return verdicts;
}

void GainRule::KeepPromising(cluster::NodeSet& nodes) const {
  if (cleans_up_ || standard_ == Standard::kNoHarm) return;
  cluster::NodeSet hopeless = nodes;
  for (const strategies::PlacementCost& cost : costs_) {
    if ((BitOf(cost.measure) & sought_) == 0) continue;
    if (cost.falls_only_on == nullptr) return;
    hopeless -= *cost.falls_only_on;
  }
  nodes -= hopeless;
}

cluster::NodeSet GainRule::GainsAmong(cluster::NodeSet nodes) const {
  KeepPromising(nodes);
  const std::vector<cluster::NodeId> members = nodes.Members();
  const std::vector<LandingVerdict> verdicts = Judge(members);
  for (size_t i = 0; i < members.size(); ++i) {
    if (!verdicts[i].gain) nodes.Remove(members[i]);
  }
  return nodes;
}

void GainRule::KeepBest(std::vector<cluster::NodeId>& nodes) const {
  std::vector<int64_t> readings(nodes.size());
  for (auto cost = costs_.begin(); cost != costs_.end() && nodes.size() > 1;) {
    std::vector<int64_t> sums(nodes.size());
    for (const Measure measure = cost->measure; cost != costs_.end() && cost->measure == measure;
         ++cost) {
      cost->read(nodes, readings);
      for (size_t i = 0; i < sums.size(); ++i) sums[i] += readings[i];
    }
    const int64_t least = std::ranges::min(sums);
    size_t kept = 0;
    for (size_t i = 0; i < sums.size(); ++i) {
      if (sums[i] == least) nodes[kept++] = nodes[i];
    }
    nodes.resize(kept);
  }
}

bool GainRule::WatchesHardRules() const {
  return std::ranges::any_of(costs_, [](const strategies::PlacementCost& cost) {
    return cost.measure == Measure::kRequiredAffinity || cost.measure == Measure::kHardSpread;
  });
}

}  // namespace rebalancer::planner
