#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "rebalancer/scheduler/config.h"

namespace rebalancer::analysis {

struct HitRate {
  int64_t hits = 0;
  int64_t placements = 0;
};

// How well one scheduler configuration explains the placements seen.
struct Candidate {
  std::string name;  // "configured", or a preset's.
  scheduler::Config config;
  HitRate all;
  // Where it would have predicted other nodes if it packed instead of spreading, or the reverse.
  // The other placements are hits under any configuration, so they prove little.
  HitRate telling;
  int64_t reordered = 0;                       // Hits only once a batch is put into another order.
  std::map<std::string, int64_t> unpredicted;  // By reason.
};

struct Verification {
  int64_t pods = 0;
  std::vector<Candidate> candidates;  // The configured one first.
};

enum class Finding : uint8_t { kMatches, kPresetMatches, kNothingMatches, kTooFewPlacements };

struct Conclusion {
  // A candidate matches with this many telling placements, and this share of hits among them and
  // among all.
  static constexpr int64_t kEnoughPlacements = 10;
  static constexpr int64_t kEnoughPercent = 90;

  Finding finding;
  const Candidate* match = nullptr;
};

Conclusion Conclude(const Verification& verification);

}  // namespace rebalancer::analysis
