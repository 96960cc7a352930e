#include "rebalancer/controller/verify.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "rebalancer/analysis/binding_batch.h"
#include "rebalancer/controller/mirror.h"
#include "rebalancer/policy/presets.h"

namespace rebalancer::controller {
namespace {

using namespace std::chrono_literals;

// The model keeps a trace of every pod that has passed through it, until it is reset.
constexpr int64_t kChangesBetweenResets = 20'000;
constexpr Duration kLongestBlindness = 2min;

class Verifier {
 public:
  Verifier(Mirror& mirror, const scheduler::Config& configured, const VerifyOptions& options)
      : mirror_(mirror),
        version_(CircumstancesOf(mirror.origin()).version),
        most_pods_(options.pods.value_or(std::numeric_limits<int64_t>::max())) {
    seen_.candidates.push_back({"configured", configured});
    for (const policy::Preset& preset : policy::Presets())
      seen_.candidates.push_back({std::string(preset.name), preset.config});
  }

  // Fails once we have been unable to watch for too long.
  Status Step() {
    mirror_.Sync(100ms, {.after_pod = [&](const cluster::StoreChange& change) {
                   batch_.Add(change);
                   ++changes_;
                 }});
    Status health = mirror_.Health();
    if (health.ok()) {
      last_healthy_ = analysis::BindingBatch::Clock::now();
    } else {
      // Changes may be missing, so the batch cannot be taken back.
      const int64_t lost = TakeRoom(std::exchange(batch_, {}));
      for (analysis::Candidate& candidate : seen_.candidates) {
        if (lost > 0) candidate.unpredicted["the watch was interrupted"] += lost;
      }
      if (absl::IsPermissionDenied(health) ||
          analysis::BindingBatch::Clock::now() > last_healthy_ + kLongestBlindness) {
        return health;
      }
    }
    if (batch_.IsOver()) JudgeBatch();
    if (batch_.bindings() == 0 && changes_ > kChangesBetweenResets) {
      changes_ = 0;
      mirror_.Reset();
    }
    return absl::OkStatus();
  }

  void JudgeBatch() {
    const analysis::BindingBatch batch = std::exchange(batch_, {});
    const int64_t limit = TakeRoom(batch);
    if (limit == 0) return;
    for (analysis::Candidate& candidate : seen_.candidates)
      batch.Judge(mirror_.cluster(), version_, limit, candidate);
  }

  bool full() const { return seen_.pods == most_pods_; }
  const analysis::Verification& seen() const { return seen_; }

 private:
  // Counts as many of its bindings as are still wanted.
  int64_t TakeRoom(const analysis::BindingBatch& batch) {
    const int64_t taken = std::min(batch.bindings(), most_pods_ - seen_.pods);
    seen_.pods += taken;
    return taken;
  }

  Mirror& mirror_;
  scheduler::KubernetesVersion version_;
  int64_t most_pods_;
  analysis::Verification seen_;
  analysis::BindingBatch batch_;
  int64_t changes_ = 0;
  analysis::BindingBatch::Clock::time_point last_healthy_ = analysis::BindingBatch::Clock::now();
};

}  // namespace

Result<analysis::Verification> Verify(
    const std::shared_ptr<kube::Credentials>& credentials, const scheduler::Config& configured,
    const VerifyOptions& options, const Cancellation& cancellation,
    const std::function<void(const analysis::Verification&)>& on_progress) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Mirror> mirror,
                   Mirror::Start(credentials, kube::Freshness::kCached, cancellation));
  Verifier verifier(*mirror, configured, options);
  const auto start = analysis::BindingBatch::Clock::now();
  const auto is_time_up = [&] {
    return options.duration &&
           std::chrono::duration_cast<Duration>(analysis::BindingBatch::Clock::now() - start) >=
               *options.duration;
  };
  int64_t reported = -1;
  while (!cancellation.IsCancelled() && !verifier.full() && !is_time_up()) {
    RETURN_IF_ERROR(verifier.Step());
    if (!mirror->Health().ok() || reported == verifier.seen().pods) continue;
    reported = verifier.seen().pods;
    on_progress(verifier.seen());
  }
  verifier.JudgeBatch();
  return verifier.seen();
}

}  // namespace rebalancer::controller
