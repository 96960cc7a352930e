#include "rebalancer/controller/verify.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "burst.h"
#include "rebalancer/controller/mirror.h"
#include "rebalancer/policy/presets.h"

namespace rebalancer::controller {
namespace {

using namespace std::chrono_literals;

// The model keeps a trace of every pod that has passed through it, until it is reset.
constexpr int64_t kChangesBetweenResets = 20'000;
constexpr Duration kLongestBlindness = 2min;

bool IsRefutedBy(const HitRate& rate) {
  return rate.placements >= Conclusion::kEnoughPlacements &&
         rate.hits * 100 < rate.placements * Conclusion::kEnoughPercent;
}

bool IsRefuted(const Candidate& candidate) {
  return IsRefutedBy(candidate.all) || IsRefutedBy(candidate.telling);
}

bool IsConfirmed(const Candidate& candidate) {
  return candidate.telling.placements >= Conclusion::kEnoughPlacements && !IsRefuted(candidate);
}

class Verifier {
 public:
  Verifier(Mirror& mirror, const scheduler::Config& configured, const VerifyOptions& options)
      : mirror_(mirror),
        release_(CircumstancesOf(mirror.origin()).release),
        most_pods_(options.pods.value_or(std::numeric_limits<int64_t>::max())) {
    seen_.candidates.push_back({"configured", configured});
    for (const policy::Preset& preset : policy::Presets())
      seen_.candidates.push_back({std::string(preset.name), preset.config});
  }

  // Fails once we have been unable to watch for too long.
  Status Step() {
    mirror_.Sync(100ms, {.after_pod = [&](const cluster::StoreChange& change) {
                   burst_.Add(change);
                   ++changes_;
                 }});
    Status health = mirror_.Health();
    if (health.ok()) {
      last_healthy_ = Burst::Clock::now();
    } else {
      // Changes may be missing, so the burst cannot be taken back.
      const int64_t lost = TakeRoom(std::exchange(burst_, {}));
      for (Candidate& candidate : seen_.candidates) {
        if (lost > 0) candidate.unpredicted["the watch was interrupted"] += lost;
      }
      if (absl::IsPermissionDenied(health) ||
          Burst::Clock::now() > last_healthy_ + kLongestBlindness) {
        return health;
      }
    }
    if (burst_.IsOver()) JudgeBurst();
    if (burst_.bindings() == 0 && changes_ > kChangesBetweenResets) {
      changes_ = 0;
      mirror_.Reset();
    }
    return absl::OkStatus();
  }

  void JudgeBurst() {
    const Burst burst = std::exchange(burst_, {});
    const int64_t limit = TakeRoom(burst);
    if (limit == 0) return;
    for (Candidate& candidate : seen_.candidates)
      burst.Judge(mirror_.cluster(), release_, limit, candidate);
  }

  bool full() const { return seen_.pods == most_pods_; }
  const Verification& seen() const { return seen_; }

 private:
  // Counts as many of its bindings as are still wanted.
  int64_t TakeRoom(const Burst& burst) {
    const int64_t taken = std::min(burst.bindings(), most_pods_ - seen_.pods);
    seen_.pods += taken;
    return taken;
  }

  Mirror& mirror_;
  scheduler::Release release_;
  int64_t most_pods_;
  Verification seen_;
  Burst burst_;
  int64_t changes_ = 0;
  Burst::Clock::time_point last_healthy_ = Burst::Clock::now();
};

}  // namespace

Conclusion Conclude(const Verification& verification) {
  const Candidate& configured = verification.candidates.front();
  const Candidate* match = nullptr;
  for (const Candidate& candidate : verification.candidates) {
    // A later one must explain clearly more, such as the pods of a second scheduler.
    if (IsConfirmed(candidate) &&
        (match == nullptr || candidate.all.hits >= match->all.hits + Conclusion::kEnoughPlacements))
      match = &candidate;
  }
  if (match != nullptr)
    return {match == &configured ? Finding::kMatches : Finding::kPresetMatches, match};
  return {IsRefuted(configured) ? Finding::kNothingMatches : Finding::kTooFewPlacements};
}

Result<Verification> Verify(const std::shared_ptr<kube::Credentials>& credentials,
                            const scheduler::Config& configured, const VerifyOptions& options,
                            const Cancellation& cancellation,
                            const std::function<void(const Verification&)>& on_progress) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Mirror> mirror,
                   Mirror::Start(credentials, kube::Freshness::kCached, cancellation));
  Verifier verifier(*mirror, configured, options);
  const auto start = Burst::Clock::now();
  const auto is_time_up = [&] {
    return options.duration &&
           std::chrono::duration_cast<Duration>(Burst::Clock::now() - start) >= *options.duration;
  };
  int64_t reported = -1;
  while (!cancellation.IsCancelled() && !verifier.full() && !is_time_up()) {
    RETURN_IF_ERROR(verifier.Step());
    if (!mirror->Health().ok() || reported == verifier.seen().pods) continue;
    reported = verifier.seen().pods;
    on_progress(verifier.seen());
  }
  verifier.JudgeBurst();
  return verifier.seen();
}

}  // namespace rebalancer::controller
