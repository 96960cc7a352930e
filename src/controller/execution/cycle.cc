#include "execution/cycle.h"

#include <algorithm>
#include <set>
#include <utility>

#include "execution/executor.h"
#include "telemetry/reporting.h"

namespace rebalancer::controller {
namespace {

using namespace std::chrono_literals;
using planner::Hold;
using planner::HoldReason;

constexpr Duration kTick = 50ms;
constexpr Duration kTendingInterval = 500ms;
// Well within the 30 seconds that a pod has between SIGTERM and SIGKILL.
constexpr Duration kLongestWindUp = 8s;
// Past --timeout, for a steered move whose victim is still stopping. Unsteered, it might be wasted.
constexpr Duration kLongestOvertime = 60s;
// How long we wait, with nothing else to do, for a budget that others have spent or for our victims
// to free their room.
constexpr auto kLongestIdleWait = 35s;
// For a quota to be counted again once our victims have gone.
constexpr auto kQuotaWait = 5s;

// The room that our own victims still hold could change such a verdict.
bool DependsOnRoom(HoldReason reason) {
  using enum HoldReason;
  return reason == kWouldStayPending || reason == kWouldPreempt || reason == kWouldComeBack ||
         reason == kNoGain || reason == kUncertain || reason == kWouldBreakRule ||
         reason == kReplicasOnTheirWay || reason == kNodeCannotBeEmptied;
}

class Cycle {
 public:
  Cycle(Environment& environment, CycleStart start)
      : environment_(environment),
        deadline_(start.deadline),
        circumstances_(std::move(start.circumstances)),
        planner_(environment.policy.settings, circumstances_),
        report_(BeginReport(environment.cluster(), start.origin, environment.policy)),
        gate_(environment, start.watches_opened),
        executor_(environment, gate_, planner_, circumstances_, report_,
                  start.background_evictions) {
    circumstances_.budget_source = planner::BudgetSource::kModelAndStatus;
    report_.results.emplace();
  }

  Status Run(const Reporter& on_report) {
    Attach();
    executor_.Recover();
    TendFences();
    BeginPass();
    Status status = Loop();
    const bool cut_short = !status.ok() || !finished_;
    const bool timed_out = status.ok() && !environment_.IsCancelled();

    status.Update(WindUp());
    if (cut_short) HoldTheRest(timed_out);
    report_.plan.held = planner_.Held();
    report_.plan.packing = planner_.packing();
    report_.after = report_.plan.moves.empty() ? report_.before
                                               : analysis::MeasureBalance(environment_.cluster());
    NoteRepairs();
    NoteSteeringFault(environment_.policy, circumstances_, report_);
    if (environment_.HoldsLease()) status.Update(environment_.Remember());
    on_report(report_);
    return status;
  }

 private:
  const cluster::Store& store() const { return environment_.cluster().store(); }

  void Attach() {
    circumstances_.now = std::chrono::floor<std::chrono::seconds>(environment_.Now());
    if (std::exchange(generation_, environment_.generation()) != environment_.generation())
      planner_.Attach(environment_.cluster());
  }

  void BeginPass() {
    pass_ = {environment_.Now(), executor_.progress(), store().revision(), VictimsRemain()};
    planner_.BeginPass();
  }

  Status Loop() {
    const auto on_change = [this](const cluster::StoreChange& change) {
      pods_wait_ = pods_wait_ || (change.new_pod != nullptr && !change.new_pod->bound);
      executor_.NoteChange(change);
    };
    for (Duration wait = 0ms; !finished_ && !environment_.IsCancelled() && HasTime();) {
      RETURN_IF_ERROR(gate_.KeepInTouch(executor_.TakeSetback()));
      if (const Status view = environment_.Sync(wait, deadline_, on_change); !view.ok())
        return absl::IsCancelled(view) ? absl::OkStatus() : view;
      if (!environment_.HoldsLease())
        return absl::AbortedError("the Lease could not be renewed, so we stopped evicting");
      Attach();
      const bool view_is_fresh = executor_.Advance();
      if (executor_.view_is_stale())
        return absl::UnavailableError(
            "an accepted eviction never showed in our view of the cluster");
      if (environment_.Now() >= next_tending_) TendFences();
      const bool in_overtime = environment_.Now() >= deadline_;
      wait = !view_is_fresh ? 0ms : in_overtime ? kTick : Plan();
    }
    return absl::OkStatus();
  }

  void TendFences() {
    if (std::exchange(pods_wait_, false)) planner_.PlaceWaitingPods();
    executor_.TendFences();
    next_tending_ = environment_.Now() + kTendingInterval;
  }

  bool HasTime() {
    if (environment_.Now() < deadline_) return true;
    executor_.BeginWindUp();
    return executor_.IsSteering() && environment_.Now() < deadline_ + kLongestOvertime;
  }

  Status WindUp() {
    environment_.BeginWindUp();
    executor_.BeginWindUp();
    const Instant end = environment_.Now() + kLongestWindUp;
    const auto advance = [&] {
      Attach();
      executor_.Advance();
      return !executor_.IsIdle() && environment_.Now() < end;
    };
    while (advance() && environment_.Sync(kTick, end, [](const auto&) {}).ok()) continue;
    Attach();
    Status status = executor_.WindUp();
    planner_.Finish();
    if (environment_.HoldsLease()) TendFences();
    return status;
  }

  // Takes the planner one step on. Returns how long to wait for news before the next.
  Duration Plan() {
    if (!executor_.MayStart()) return kTick;
    if (!planner_.HasWork()) {
      const bool goes_on = Reconsider();
      finished_ = !goes_on && !planner_.AwaitsHandOver();
      return planner_.HasWork() || (executor_.IsIdle() && !pass_.ended) ? 0ms : kTick;
    }
    if (std::exchange(pods_wait_, false)) planner_.PlaceWaitingPods();
    if (std::optional<planner::Command> command = planner_.Next())
      executor_.Start(*std::move(command));
    return 0ms;
  }

  bool VictimsRemain() {
    const auto& moves = report_.plan.moves;
    for (; victims_gone_ < moves.size(); ++victims_gone_) {
      const cluster::PodRecord& victim = *moves[victims_gone_].pod;
      const auto pod = store().FindPod(victim.ns(), victim.name);
      if (pod != nullptr && pod->uid == victim.uid && pod->terminating) return true;
    }
    return false;
  }

  // The pass is over. Begins another if that could find more; false when the cycle is done.
  bool Reconsider() {
    const Instant now = environment_.Now();
    if (!pass_.ended) {
      pass_.ended = now;
      for (const planner::HeldPod& held : planner_.Held()) {
        pass_.awaits_budget = pass_.awaits_budget || held.hold->reason == HoldReason::kBudgetSpent;
        pass_.awaits_room = pass_.awaits_room || DependsOnRoom(held.hold->reason);
        pass_.awaits_quota = pass_.awaits_quota || held.hold->by_quota;
      }
    }
    const bool progressed = pass_.progress != executor_.progress();
    if (progressed || !executor_.IsIdle()) idle_since_ = now;
    if (progressed || pass_.victims_remained) quota_counted_by_ = now + kQuotaWait;
    const bool expects = pass_.awaits_budget || (pass_.awaits_room && pass_.victims_remained) ||
                         (pass_.awaits_quota && now < quota_counted_by_);
    if (!progressed && executor_.IsIdle() && (!expects || now > idle_since_ + kLongestIdleWait))
      return false;
    // A busy cluster changes all the time; passes that only check on it get a third of ours.
    const bool rested =
        now >= *pass_.ended + std::clamp<Duration>(2 * (*pass_.ended - pass_.began), kTick, 2s);
    const bool changed = pass_.revision != store().revision();
    if ((progressed && executor_.IsIdle()) || (rested && (progressed || (expects && changed))))
      BeginPass();
    return true;
  }

  // Lists what was not reached. With everything held, this pass predicts nothing.
  void HoldTheRest(bool timed_out) {
    if (!circumstances_.everything_held) {
      circumstances_.everything_held = {
          HoldReason::kOutOfTime, timed_out ? "the run's time was up" : "the run was cut short",
          timed_out ? "run again, or raise --timeout" : "run again"};
    }
    planner_.BeginPass();
    while (planner_.HasWork()) planner_.Next();
  }

  void NoteRepairs() {
    std::set<cluster::WorkloadId> repaired;
    for (size_t i = 0; i < report_.plan.moves.size(); ++i) {
      const planner::Move& move = report_.plan.moves[i];
      if (IsBalancing(move.measure) && !move.for_packing &&
          (*report_.results)[i].outcome == analysis::Outcome::kGain)
        repaired.insert(move.workload);
    }
    std::set<cluster::WorkloadId> unfinished;
    for (const planner::HeldPod& held : report_.plan.held) unfinished.insert(held.workload);
    const auto excess = [](const analysis::WorkloadBalance* balance) {
      return balance != nullptr ? balance->zone_excess + balance->node_excess : 0;
    };
    for (const cluster::WorkloadId& key : repaired) {
      const auto open = environment_.memory.open_moves.find(key);
      const bool complete =
          !unfinished.contains(key) &&
          (open == environment_.memory.open_moves.end() || open->second.stage == Stage::kProbation);
      environment_.memory.NoteRepair(
          key, excess(report_.before.Find(key)),
          {circumstances_.now, excess(report_.after.Find(key)), complete},
          environment_.policy.pacing);
    }
  }

  struct Pass {
    Instant began;
    uint64_t progress = 0;
    uint64_t revision = 0;
    bool victims_remained = false;
    std::optional<Instant> ended;
    bool awaits_budget = false;
    bool awaits_room = false;
    bool awaits_quota = false;
  };

  Environment& environment_;
  const Instant deadline_;
  planner::Circumstances circumstances_;
  planner::Planner planner_;
  analysis::CycleReport report_;
  Gate gate_;
  Executor executor_;
  uint64_t generation_ = 0;
  Pass pass_;
  Instant idle_since_ = environment_.Now();
  Instant next_tending_;
  Instant quota_counted_by_;
  size_t victims_gone_ = 0;
  bool pods_wait_ = false;
  bool finished_ = false;
};

}  // namespace

Status RunCycle(Environment& environment, CycleStart start, const Reporter& on_report) {
  return Cycle(environment, std::move(start)).Run(on_report);
}

}  // namespace rebalancer::controller
