// Seeded runs with refusals, lost answers, kills, signals and pauses at every step.
#include <cstdlib>
#include <random>

#include <gmock/gmock.h>

#include "controller/simulated_cluster.h"

namespace rebalancer::test {
namespace {

class Storm : public SimulatedCluster {
 public:
  explicit Storm(unsigned seed) : random_(seed) {
    AddNodes(3);
    Enable("RemoveDuplicates");
    pacing = {.max_unready_replacements = 1 + Below(3),
              .replacement_timeout = 4s,
              .ready_timeout = 8s,
              .probation = OneIn(3) ? 0s : 3s,
              .back_off = 20s};
    if (OneIn(2)) settings.limits.total = 1 + Below(2);
    watch_delay = 250ms * Below(3);
    for (const char* name : {"a", "b", "c", "d", "e"}) AddApp(name);
    settings.steer = OneIn(2);
    scheduler_heeds_nominations = !OneIn(6);

    on_step = [this] {
      if (paused && !pause_began_) pause_began_ = now;
      if (OneIn(120)) throw Killed();
      if (OneIn(200)) cancelled = true;
      if (OneIn(150)) paused = true;
    };
    on_write = [this] { return OneIn(15) ? absl::UnavailableError("down") : absl::OkStatus(); };
    loses_answer = [this] { return OneIn(12); };
    on_eviction = [this](const kube::EvictionRequest& request) { return Refusal(request); };
    on_evicted = [this](const std::string& app) { CheckEviction(app); };
  }

  void RunOnce() {
    evicted_in_run_ = 0;
    paused = OneIn(10);
    pause_began_ = paused ? std::optional(now - 1min) : std::nullopt;
    Run(OneIn(4) ? 3s : 1min);
    // No sooner than the Lease would let the next run begin.
    Pass(OneIn(2) ? 16s : 1min);
    CheckVetoes();
  }

  void CheckThatOneCalmRunLeavesNoPodBehind() {
    on_step = [] {};
    on_write = [] { return absl::OkStatus(); };
    loses_answer = [] { return false; };
    RunOnce();
    EXPECT_EQ(ReleasedPods(), 0);
    EXPECT_THAT(pod_moves, testing::IsEmpty());
    EXPECT_LE(longest_refusal, 30s);
    for (const auto& [app, replicas] : replicas_)
      EXPECT_EQ(std::ssize(PodsOf(app)), replicas) << app;
  }

 private:
  uint32_t Below(uint32_t bound) { return random_() % bound; }
  bool OneIn(uint32_t times) { return Below(times) == 0; }

  void AddApp(const std::string& name) {
    const int replicas = replicas_[name] = 2 + static_cast<int>(Below(2));
    Place(App(name).Annotate("rebalancer.io/start-first", OneIn(3) ? "true" : "false"), {replicas});
    if (OneIn(2)) {
      least_ready_[name] = replicas - static_cast<int>(Below(2));
      AddBudget(name).min_available = {.value = least_ready_[name]};
    }
    if (OneIn(3)) vetoed_from_[name] = now + 1s * Below(4);
    Conduct& how = conduct[name];
    how = {.created_after = 1s * Below(2),
           .ready_after = OneIn(8) ? kNever : 1s * Below(4),
           .gone_after = 1s * Below(5)};
    if (pacing.probation > 0s && OneIn(6)) how.crashes_after = 2s;
    if (OneIn(8)) how.restarts_after = 1s;
    if (OneIn(4)) how.lands_on = "n1";
  }

  bool IsVetoed(const std::string& pod) const {
    const auto found = vetoed_from_.find(pod.substr(0, 1));
    return found != vetoed_from_.end() && now >= found->second &&
           pod.find("new") == std::string::npos;
  }

  std::optional<kube::EvictionResult> Refusal(const kube::EvictionRequest& request) {
    using enum kube::EvictionOutcome;
    static constexpr std::array kMishaps = {kBudgetNotSynced, kThrottled, kConflict,
                                            kNotSent,         kUnknown,   kDeniedByWebhook};
    if (IsVetoed(request.name)) return {{kRefusedByAdmission}};
    if (OneIn(6)) return {{kMishaps[Below(kMishaps.size())]}};
    return std::nullopt;
  }

  void CheckEviction(const std::string& app) {
    EXPECT_TRUE(!pause_began_ || now <= *pause_began_) << "evicted while paused";
    EXPECT_LE(++evicted_in_run_, settings.limits.total.value_or(100)) << "past the limit";
    const int left = ReadyOf(app) - 1;
    EXPECT_GE(left, least_ready_[app]) << "past the budget of " << app;
    EXPECT_GE(left, replicas_[app] - 1) << "two pods of " << app << " down at once";
    if (left >= replicas_[app]) return;
    const auto down = std::ranges::count_if(replicas_, [&](const auto& entry) {
      return ReadyOf(entry.first) < entry.second || IsAboutToCrash(entry.first);
    });
    EXPECT_LT(down, pacing.max_unready_replacements) << "past the cap";
  }

  bool IsAboutToCrash(const std::string& app) {
    return conduct[app].crashes_after && std::ranges::count(evictions, app, &Eviction::app) > 0;
  }

  // An owner removes pods only when we undo a move, and then it must be the one that we brought.
  void CheckVetoes() {
    for (const std::string& pod : removed_by_owner) EXPECT_THAT(pod, testing::HasSubstr("new"));
  }

  std::mt19937 random_;
  std::map<std::string, int> replicas_;
  std::map<std::string, int> least_ready_;
  std::map<std::string, Instant> vetoed_from_;
  std::optional<Instant> pause_began_;
  uint32_t evicted_in_run_ = 0;
};

TEST(Simulation, NoBudgetCapPauseOrVetoIsPassedAndNoPodIsLeaked) {
  const char* asked = std::getenv("SIMULATION_SEEDS");
  const unsigned seeds = asked != nullptr ? std::stoul(asked) : 500;
  size_t evictions = 0;
  size_t undone = 0;
  for (unsigned seed = 0; seed < seeds && !HasFailure(); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Storm storm(seed);
    for (int run = 0; run < 5; ++run) storm.RunOnce();
    storm.CheckThatOneCalmRunLeavesNoPodBehind();
    evictions += storm.evictions.size();
    undone += storm.removed_by_owner.size();
  }
  std::cout << seeds * 6 << " runs, " << evictions << " evictions, " << undone << " undone\n";
  EXPECT_GT(evictions, 2 * seeds);
  EXPECT_GT(undone, seeds / 4);
}

}  // namespace
}  // namespace rebalancer::test
