#include "cycle.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "brakes.h"
#include "evictor.h"
#include "executor.h"
#include "rebalancer/api/annotations.h"
#include "rebalancer/controller/usage_reader.h"
#include "rebalancer/planner/ageing.h"
#include "reporting.h"

namespace rebalancer::controller {
namespace {

using namespace std::chrono_literals;
using planner::Hold;
using planner::HoldReason;

constexpr Duration kTick = 50ms;
// How long the API server may be out of reach before the cycle fails.
constexpr auto kLongestOutage = 60s;
// How long we wait, with nothing else to do, for a budget that others have spent or for our victims
// to free their room.
constexpr auto kLongestIdleWait = 35s;
constexpr auto kMemoryInterval = 2s;
constexpr auto kOldestView = 500ms;
// A connection can die silently, so we evict only on watches that were opened this recently.
constexpr auto kOldestWatch = 30s;

Status AwaitCurrentView(Session& session, Clock::time_point deadline) {
  // Even at the deadline, the short gap of a renewed watch is no failure.
  const Clock::time_point give_up =
      std::clamp<Clock::time_point>(deadline, Clock::now() + 3s, Clock::now() + kLongestOutage);
  session.mirror->Sync(0ms);
  while (!session.mirror->Health().ok() && !session.cancellation.IsCancelled()) {
    if (Clock::now() > give_up || absl::IsPermissionDenied(session.mirror->Health()))
      return session.mirror->Health();
    session.mirror->Sync(kTick);
  }
  return session.cancellation.IsCancelled() ? absl::CancelledError() : absl::OkStatus();
}

api::Origin PresentOrigin(const Session& session) {
  api::Origin origin = session.mirror->origin();
  origin.time = Now();
  origin.paused = session.paused;
  return origin;
}

// The room that our own victims still hold could change such a verdict.
bool DependsOnRoom(HoldReason reason) {
  using enum HoldReason;
  return reason == kWouldStayPending || reason == kWouldPreempt || reason == kWouldComeBack ||
         reason == kNoGain || reason == kUncertain || reason == kWouldBreakRule ||
         reason == kReplicasOnTheirWay || reason == kNodeCannotBeEmptied;
}

class Cycle {
 public:
  Cycle(Session& session, planner::Circumstances circumstances, Clock::time_point began)
      : session_(session),
        mirror_(*session.mirror),
        deadline_(began + session.options.timeout),
        circumstances_(std::move(circumstances)),
        planner_(session.policy.settings, circumstances_),
        report_(BeginReport(mirror_.cluster(), PresentOrigin(session), session.policy)),
        executor_(session, planner_, circumstances_, report_),
        // The list of a first cycle is as good as a new watch.
        watches_trusted_until_(mirror_.opened() >= began ? mirror_.opened() + kOldestWatch
                                                         : began) {
    report_.results.emplace();
  }

  Status Run(const Reporter& on_report) {
    Attach();
    if (session_.options.background_evictions) CountBackgroundEvictions();
    BeginPass();
    Status status = Loop();
    const bool cut_short = !status.ok() || !finished_;

    // On a client of its own, since a cancellation must not leave a pod released or a lesson lost.
    kube::ApiClient client(session_.credentials);
    Attach();
    status.Update(executor_.WindUp(client));
    if (cut_short) HoldTheRest(status);
    report_.plan.held = planner_.Held();
    report_.after =
        report_.plan.moves.empty() ? report_.before : planner::MeasureBalance(mirror_.cluster());
    NoteRepairs();
    if (session_.lease.MayEvict()) status.Update(session_.Remember(client));
    on_report(report_);
    return status;
  }

 private:
  void Attach() {
    if (std::exchange(generation_, mirror_.generation()) != mirror_.generation())
      planner_.Attach(mirror_.cluster());
  }

  void CountBackgroundEvictions() {
    for (const cluster::Workload& workload : mirror_.cluster().workloads()) {
      for (const cluster::Pod* pod : workload.pods) {
        const cluster::PodRecord& record = *pod->record;
        if (!pod->live() || record.Annotation(api::annotation::kRequestEvictOnly) == nullptr ||
            record.Annotation(api::annotation::kEvictionInProgress) == nullptr) {
          continue;
        }
        planner_.CountOngoing(record);
        circumstances_.held_workloads.emplace(workload.key, BackgroundEviction());
      }
    }
  }

  void BeginPass() {
    pass_ = {Clock::now(), executor_.progress(), mirror_.store().revision(), VictimsRemain()};
    planner_.BeginPass();
  }

  Status Loop() {
    Duration wait = 0ms;
    while (!session_.cancellation.IsCancelled() && Clock::now() < deadline_) {
      mirror_.Sync(wait, {.after_pod = [this](const cluster::StoreChange& change) {
                     pods_wait_ =
                         pods_wait_ || (change.new_pod != nullptr && !change.new_pod->bound);
                   }});
      if (!mirror_.Health().ok()) {
        const Status view = AwaitCurrentView(session_, deadline_);
        if (!view.ok()) return absl::IsCancelled(view) ? absl::OkStatus() : view;
        pods_wait_ = true;
      }
      if (!session_.lease.MayEvict())
        return absl::AbortedError("the Lease could not be renewed, so we stopped evicting");
      circumstances_.now = Now();
      Attach();
      const Clock::time_point looked = Clock::now();
      executor_.Advance();
      if (executor_.view_is_stale())
        return absl::UnavailableError(
            "an accepted eviction never showed in our view of the cluster");
      KeepInTouch();
      // Those calls to the API server can be slow, and the view has stood still meanwhile.
      wait = 0ms;
      if (Clock::now() > looked + kOldestView) continue;

      wait = kTick;
      if (!executor_.MayStart()) continue;
      if (planner_.HasWork()) {
        Step();
        wait = 0ms;
      } else if (!Reconsider()) {
        finished_ = true;
        break;
      } else if (planner_.HasWork() || (executor_.IsIdle() && !pass_.ended)) {
        wait = 0ms;
      }
    }
    return absl::OkStatus();
  }

  void Step() {
    if (std::exchange(pods_wait_, false)) planner_.PlaceWaitingPods();
    const std::optional<planner::Decision> decision = planner_.Step();
    if (!decision) return;
    if (Clock::now() < watches_trusted_until_) return executor_.Start(*decision);
    planner_.Resume(decision->pod->workload->key);
    mirror_.ReopenWatches();
    watches_trusted_until_ = Clock::now() + kOldestWatch;
  }

  // Shares what we have learned, and sees a pause or the end of a window, while a cycle goes on.
  void KeepInTouch() {
    if (!circumstances_.everything_held)
      circumstances_.everything_held =
          CheckSchedule(session_.policy.pacing, session_.paused, circumstances_.now);
    const bool setback = std::exchange(setbacks_, executor_.setbacks()) != executor_.setbacks();
    if (!setback && Clock::now() < in_touch_ + kMemoryInterval) return;
    // The end of the cycle tries again, and reports a failure.
    session_.Remember(session_.client).IgnoreError();
    session_.Recollect().IgnoreError();
    in_touch_ = Clock::now();
  }

  bool VictimsRemain() {
    const auto& moves = report_.plan.moves;
    for (; victims_gone_ < moves.size(); ++victims_gone_) {
      const cluster::PodRecord& victim = *moves[victims_gone_].pod;
      const auto pod = mirror_.store().FindPod(victim.ns(), victim.name);
      if (pod != nullptr && pod->uid == victim.uid && pod->terminating) return true;
    }
    return false;
  }

  // The pass is over. Begins another if that could find more; false when the cycle is done.
  bool Reconsider() {
    const Clock::time_point now = Clock::now();
    if (!pass_.ended) {
      pass_.ended = now;
      for (const planner::HeldPod& held : planner_.Held()) {
        pass_.awaits_budget = pass_.awaits_budget || held.hold->reason == HoldReason::kBudgetSpent;
        pass_.awaits_room = pass_.awaits_room || DependsOnRoom(held.hold->reason);
      }
    }
    const bool progressed = pass_.progress != executor_.progress();
    if (progressed || !executor_.IsIdle()) idle_since_ = now;
    const bool expects = pass_.awaits_budget || (pass_.awaits_room && pass_.victims_remained);
    if (!progressed && executor_.IsIdle() && (!expects || now > idle_since_ + kLongestIdleWait))
      return false;
    // A busy cluster changes all the time; passes that only check on it get a third of ours.
    const bool rested = now >= *pass_.ended + std::clamp<Clock::duration>(
                                                  2 * (*pass_.ended - pass_.began), kTick, 2s);
    const bool changed = pass_.revision != mirror_.store().revision();
    if ((progressed && executor_.IsIdle()) || (rested && (progressed || (expects && changed))))
      BeginPass();
    return true;
  }

  // Lists what was not reached. With everything held, this pass predicts nothing.
  void HoldTheRest(const Status& status) {
    const bool timed_out = status.ok() && !session_.cancellation.IsCancelled();
    if (!circumstances_.everything_held) {
      circumstances_.everything_held = {
          HoldReason::kOutOfTime, timed_out ? "the run's time was up" : "the run was cut short",
          timed_out ? "run again, or raise --timeout" : "run again"};
    }
    planner_.BeginPass();
    while (planner_.HasWork()) planner_.Step();
  }

  void NoteRepairs() {
    std::set<std::string> repaired;
    for (size_t i = 0; i < report_.plan.moves.size(); ++i) {
      const planner::Move& move = report_.plan.moves[i];
      if (IsBalancing(move.measure) && (*report_.results)[i].outcome == Outcome::kGain)
        repaired.insert(move.workload);
    }
    std::set<std::string_view> unfinished;
    for (const planner::HeldPod& held : report_.plan.held) unfinished.insert(held.workload);
    const auto excess = [](const planner::WorkloadBalance* balance) {
      return balance != nullptr ? balance->zone_excess + balance->node_excess : 0;
    };
    for (const std::string& key : repaired) {
      const bool complete = !unfinished.contains(key) && !session_.memory.open_moves.contains(key);
      session_.memory.NoteRepair(key, excess(report_.before.Find(key)),
                                 {Now(), excess(report_.after.Find(key)), complete},
                                 session_.policy.pacing);
    }
  }

  struct Pass {
    Clock::time_point began;
    uint64_t progress = 0;
    uint64_t revision = 0;
    bool victims_remained = false;
    std::optional<Clock::time_point> ended;
    bool awaits_budget = false;
    bool awaits_room = false;
  };

  Session& session_;
  Mirror& mirror_;
  const Clock::time_point deadline_;
  planner::Circumstances circumstances_;
  planner::Planner planner_;
  CycleReport report_;
  Executor executor_;
  Clock::time_point watches_trusted_until_;
  uint64_t generation_ = 0;
  Pass pass_;
  Clock::time_point idle_since_ = Clock::now();
  Clock::time_point in_touch_ = Clock::now();
  size_t victims_gone_ = 0;
  int setbacks_ = 0;
  bool pods_wait_ = false;
  bool finished_ = false;
};

Result<planner::Circumstances> BeginCycle(Session& session, Clock::time_point began) {
  RETURN_IF_ERROR(session.Recollect());
  if (session.mirror == nullptr) {
    const kube::Freshness freshness =
        session.options.dry_run ? kube::Freshness::kCached : kube::Freshness::kCurrent;
    ASSIGN_OR_RETURN(session.mirror,
                     Mirror::Start(session.credentials, freshness, session.cancellation));
  }
  RETURN_IF_ERROR(AwaitCurrentView(session, began + session.options.timeout));
  ASSIGN_OR_RETURN(planner::Circumstances circumstances,
                   GatherCircumstances(PresentOrigin(session), session.policy, &session.client));
  circumstances.focus = session.options.focus;
  session.others_memory.Impose(circumstances);
  return circumstances;
}

}  // namespace

Status RunCycle(Session& session, const Reporter& on_report) {
  const Clock::time_point began = Clock::now();
  ASSIGN_OR_RETURN(planner::Circumstances circumstances, BeginCycle(session, began));
  circumstances.budget_source = planner::BudgetSource::kModelAndStatus;
  Status recovered = RecoverReleasedPods(session, circumstances);
  ReviewOpenMoves(session.memory, session.mirror->cluster(), session.policy.pacing, circumstances);
  Status status = Cycle(session, std::move(circumstances), began).Run(on_report);
  status.Update(std::move(recovered));
  return status;
}

Status RunDryCycle(Session& session, const Reporter& on_report) {
  ASSIGN_OR_RETURN(planner::Circumstances circumstances, BeginCycle(session, Clock::now()));
  api::Origin origin = PresentOrigin(session);
  origin.memory = FormatMemory(session.memory);
  const cluster::Store& store = session.mirror->store();
  const Time now = circumstances.now;
  LastPlan::Premises premises = {store.revision(), circumstances.everything_held,
                                 circumstances.held_workloads, circumstances.held_schedulers};
  // Open moves are judged by how long they have taken.
  const bool has_open_moves = !session.memory.open_moves.empty();
  std::optional<LastPlan>& last = session.last_plan;
  if (last && !has_open_moves && last->premises == premises && last->from <= now &&
      now < last->until) {
    last->report.origin = std::move(origin);
    LogDryMoves(last->report.plan);
  } else {
    last.reset();
    const bool ages =
        has_open_moves || planner::MayChangeWithTime(store, session.policy.settings, now);
    last = {std::move(premises), now, ages ? now : now + LastPlan::kLongestLife,
            DryRun(session.mirror->cluster(), origin, session.policy, std::move(circumstances))};
  }
  on_report(last->report);
  return absl::OkStatus();
}

}  // namespace rebalancer::controller
