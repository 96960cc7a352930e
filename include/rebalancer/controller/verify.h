#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "rebalancer/base/cancellation.h"
#include "rebalancer/base/status.h"
#include "rebalancer/kube/credentials.h"
#include "rebalancer/scheduler/config.h"

namespace rebalancer::controller {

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
  int64_t reordered = 0;                       // Hits only once a burst is put into another order.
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

struct VerifyOptions {
  std::optional<Duration> duration;
  std::optional<int64_t> pods;
};

// Watches pods being scheduled until a limit is reached or it is cancelled, and writes nothing.
// `on_progress` is called once the watch has begun, and whenever more pods have been judged.
Result<Verification> Verify(const std::shared_ptr<kube::Credentials>& credentials,
                            const scheduler::Config& configured, const VerifyOptions& options,
                            const Cancellation& cancellation,
                            const std::function<void(const Verification&)>& on_progress);

}  // namespace rebalancer::controller
