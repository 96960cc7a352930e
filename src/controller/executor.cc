#include "executor.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <glog/logging.h>

#include "brakes.h"
#include "evictor.h"
#include "released_pod.h"
#include "reporting.h"

namespace rebalancer::controller {
namespace {

using kube::EvictionOutcome;
using planner::Hold;
using planner::HoldReason;
using planner::Method;
using planner::Replacement;

constexpr int kMostAttempts = 5;

// Trying again soon may succeed.
bool IsPassing(EvictionOutcome outcome) {
  using enum EvictionOutcome;
  return outcome == kBudgetSpent || outcome == kBudgetNotSynced || outcome == kThrottled ||
         outcome == kConflict || outcome == kNotSent;
}

Clock::time_point NextAttempt(const kube::EvictionResult& result, int attempts) {
  // A budget that was not yet counted asks for 10 seconds, but is mostly counted within one.
  const bool obey = result.retry_after && result.outcome == EvictionOutcome::kThrottled;
  return Clock::now() + (obey ? Duration(*result.retry_after) : Duration(250 << attempts));
}

// A release is judged like an eviction: done, refused, or unknown.
kube::EvictionResult AsEviction(const Status& patched) {
  const auto outcome = [&] {
    if (patched.ok()) return EvictionOutcome::kAccepted;
    if (kube::WasNeverSent(patched)) return EvictionOutcome::kNotSent;
    if (absl::IsNotFound(patched) || absl::IsAborted(patched)) return EvictionOutcome::kGone;
    if (absl::IsResourceExhausted(patched)) return EvictionOutcome::kThrottled;
    if (absl::IsPermissionDenied(patched)) return EvictionOutcome::kForbidden;
    return absl::IsInvalidArgument(patched) ? EvictionOutcome::kInvalid : EvictionOutcome::kUnknown;
  };
  return {outcome(), MessageOf(patched)};
}

bool UsesMeasuredUsage(const planner::Settings& settings, const planner::Move& move) {
  for (const planner::Profile& profile : settings.profiles) {
    for (const strategies::StrategyConfig& config : profile.strategies) {
      if (profile.name == move.profile && config.name == move.strategy)
        return config.needs_kubernetes_metrics || config.prometheus_query;
    }
  }
  return false;
}

}  // namespace

Executor::Executor(Session& session, planner::Planner& planner,
                   planner::Circumstances& circumstances, CycleReport& report)
    : session_(session), planner_(planner), circumstances_(circumstances), report_(report) {}

bool Executor::MayStart() const {
  size_t unready = session_.memory.open_moves.size();
  int late = 0;
  int surprises = 0;
  for (const Underway& underway : underway_) {
    const Flight& flight = underway.flight;
    if (flight.HoldsUpOthers()) return false;
    unready += flight.LacksReadyReplacement() ? 1 : 0;
    if (!flight.IsLate()) continue;
    ++late;
    surprises =
        std::max(surprises, session_.memory.SurprisesOf(*flight.move().pod->spec->scheduler_name));
  }
  // Each late landing could be a surprise, and until one has come, pods may not be coming at all.
  const int most_late = any_landed_ ? Memory::kMostSurprises - surprises : 1;
  const bool capped =
      !underway_.empty() && unready >= session_.policy.pacing.max_unready_replacements;
  return late < most_late && !capped && Clock::now() >= throttled_until_;
}

void Executor::Start(const planner::Decision& decision) {
  Underway underway = {Flight(decision, session_.mirror->cluster(), session_.policy.pacing)};
  const planner::Move& move = underway.flight.move();
  planner_.Record(decision);
  if (move.method == Method::kStartFirst) underway.released = ReleasedPod::ToBe(*decision.pod);
  const kube::EvictionResult result = underway.released
                                          ? AsEviction(Release(session_.client, *decision.pod))
                                          : Evict(session_, *move.pod, PurposeOf(move));
  if (result.outcome == EvictionOutcome::kEvacuationStarted &&
      session_.options.background_evictions) {
    LOG(INFO) << EvictionLogLine("Eviction goes on in the background", move);
    session_.metrics.CountEviction(move, "background");
    ResultOf(underway);
    return HoldWorkload(move, BackgroundEviction());
  }
  if (result.outcome != EvictionOutcome::kAccepted && result.outcome != EvictionOutcome::kUnknown)
    return Refused(move, result);

  ++progress_;
  refusals_.erase(move.workload);
  // The answer may have been long in coming.
  underway.flight.RestartClock();
  if (result.outcome == EvictionOutcome::kUnknown) {
    LOG(WARNING) << EvictionLogLine("No answer; watching what becomes of the pod", move)
                 << fmt::format(" err={:?}", result.message);
    // Whatever took the answer may have silenced the watches too.
    session_.mirror->ReopenWatches();
  } else {
    ResultOf(underway);
  }
  underway_.push_back(std::move(underway));
}

// The first call lists the move, so make it only once the move is known to have taken effect.
MoveResult& Executor::ResultOf(Underway& underway) {
  if (!underway.listed) {
    const planner::Move& move = underway.flight.move();
    underway.listed = report_.plan.moves.size();
    report_.plan.moves.push_back(move);
    report_.results->emplace_back();
    if (UsesMeasuredUsage(session_.policy.settings, move)) {
      session_.memory.CoolDown(move.workload, Now(), session_.policy.pacing);
    }
  }
  return (*report_.results)[*underway.listed];
}

void Executor::HoldWorkload(const planner::Move& move, Hold hold) {
  circumstances_.held_workloads.insert_or_assign(move.workload, std::move(hold));
  planner_.Resume(move.workload);
}

void Executor::Refused(const planner::Move& move, const kube::EvictionResult& result) {
  using enum EvictionOutcome;
  // A webhook that evacuates the pod has disturbed it all the same.
  if (result.outcome != kEvacuationStarted) planner_.Uncount(move);
  const int attempts = ++refusals_[move.workload];
  const bool was_gone = result.outcome == kGone || result.outcome == kUidConflict;
  if (was_gone)
    circumstances_.held_pods.emplace(
        move.pod->uid, Hold{HoldReason::kEvictionRefused, "it had already gone", "none needed"});
  if ((was_gone || IsPassing(result.outcome)) && attempts < kMostAttempts) {
    VLOG(1) << EvictionLogLine("Will try again", move) << fmt::format(" err={:?}", result.message);
    const Clock::time_point next = NextAttempt(result, attempts);
    if (result.outcome == kThrottled || result.outcome == kNotSent) throttled_until_ = next;
    retries_.emplace(next, move.workload);
    return;
  }
  NoteRefusal(session_, move, result.message);
  const bool lacks_right =
      result.outcome == kForbidden && result.message.find(" cannot ") != std::string::npos;
  if (lacks_right || result.outcome == kNotSent) cannot_evict_ = result.message;
  const HoldReason reason = result.outcome == kSeveralBudgets ? HoldReason::kSeveralBudgets
                                                              : HoldReason::kEvictionRefused;
  const char* right =
      move.method == Method::kStartFirst ? "grant patch on pods" : "grant create on pods/eviction";
  // OwnerReferencesPermissionEnforcement wants the right to delete pods, which we never ask for.
  if (result.message.find("ownerRef") != std::string::npos) right = "turn startFirst off";
  HoldWorkload(
      move, {reason,
             fmt::format("the API server refused ({}): {}", NameOf(result.outcome), result.message),
             lacks_right ? right : "run again"});
}

void Executor::Advance() {
  const size_t open_before = session_.memory.open_moves.size();
  std::erase_if(underway_, [this](Underway& underway) { return Follow(underway); });
  if (open_before > 0 && underway_.empty()) {
    ReviewOpenMoves(session_.memory, session_.mirror->cluster(), session_.policy.pacing,
                    circumstances_);
  }
  for (; !retries_.empty() && retries_.begin()->first <= Clock::now();
       retries_.erase(retries_.begin())) {
    planner_.Resume(retries_.begin()->second);
  }
}

bool Executor::Follow(Underway& underway) {
  Flight& flight = underway.flight;
  const planner::Move& move = flight.move();
  if (underway.evict_at) return EvictReleased(underway);
  const Sighting sighting = flight.Look(session_.mirror->cluster());
  if (flight.HasTakenEffect()) ResultOf(underway);
  if (underway.listed && move.method == Method::kEvict && !std::exchange(underway.noted, true))
    NoteEviction(session_, move);
  if (!flight.replacement_uid().empty())
    circumstances_.replacements.insert(flight.replacement_uid());

  switch (sighting) {
    case Sighting::kNothingNew:
      if (flight.IsLate() && !std::exchange(underway.reserved, true))
        planner_.Reserve(move.pod, *move.to.front());
      return false;
    case Sighting::kLanded:
      return OnLanding(underway) || Follow(underway);
    case Sighting::kReady:
      if (move.method == Method::kStartFirst) underway.evict_at = Clock::now();
      return Follow(underway);
    case Sighting::kOver:
      if (flight.kind() == Replacement::kAwaitsNode && flight.landed_on().empty()) {
        ResultOf(underway).outcome = Outcome::kAwaitsNode;
        LeaveOpen(flight);
      } else if (ResultOf(underway).outcome == Outcome::kStillUnderWay) {
        ResultOf(underway).outcome = Outcome::kCleanedUp;
      }
      return End(underway);
    case Sighting::kNotNeeded:
      if (flight.landed_on().empty()) ResultOf(underway).outcome = Outcome::kNoReplacement;
      GiveBack(underway, session_.client);
      return End(underway);
    case Sighting::kNeverEvicted:
      // Accepted, yet not in our view, so that view cannot be trusted.
      if (underway.listed) stale_view_ = true;
      GiveBack(underway, session_.client);
      circumstances_.held_workloads.insert_or_assign(
          move.workload,
          Hold{HoldReason::kEvictionRefused, "the answer to an eviction was lost", "run again"});
      return End(underway);
    case Sighting::kUnanswered:
      if (move.method == Method::kEvict) {
        circumstances_.everything_held = MissingReplacement(move.workload);
        LeaveOpen(flight);
      }
      return Fail(underway, Outcome::kNoReplacement, "no replacement was made and scheduled");
    case Sighting::kStaysPending:
      session_.memory.NoteLanding(*move.pod->spec->scheduler_name, true, Now(),
                                  session_.policy.pacing);
      session_.metrics.CountPrediction(false);
      LeaveOpen(flight);
      return Fail(underway, Outcome::kStaysPending, "a replacement stayed Pending");
    case Sighting::kNeverReady:
      LeaveOpen(flight);
      return Fail(underway, Outcome::kNeverReady, "a replacement never became Ready");
  }
  return false;
}

bool Executor::OnLanding(Underway& underway) {
  const Flight& flight = underway.flight;
  const planner::Move& move = flight.move();
  any_landed_ = true;
  planner_.Release(*move.pod);
  MoveResult& result = ResultOf(underway);
  result.landed = flight.landed_on();
  // A node that came after the decision was not predicted, and has no replica to clash with.
  const std::optional<planner::Outlook> outlook = flight.OutlookOfLanding();
  const bool cleans_up = move.measure == strategies::Measure::kNone;
  if (outlook && !cleans_up) {
    constexpr double kSurprising = 0.01;
    session_.metrics.CountPrediction(outlook->gain);
    session_.memory.NoteLanding(*move.pod->spec->scheduler_name,
                                !outlook->gain && outlook->chance < kSurprising, Now(),
                                session_.policy.pacing);
  }
  if (outlook && !outlook->gain) {
    if (move.method == Method::kEvict) LeaveOpen(flight);
    return Fail(underway, Outcome::kNoGain,
                fmt::format("a replacement landed on {}, which was no gain", result.landed));
  }
  result.outcome = cleans_up ? Outcome::kCleanedUp : Outcome::kGain;
  VLOG(1) << fmt::format(R"("Replacement landed" pod={:?} node={:?})", move.pod->FullName(),
                         result.landed);
  if (move.method == Method::kEvict)
    session_.events.Concluded(move, flight.owner(), true,
                              "its replacement landed on " + result.landed);
  return false;
}

bool Executor::EvictReleased(Underway& underway) {
  if (Clock::now() < *underway.evict_at) return false;
  const planner::Move& move = underway.flight.move();
  // The replacement may have failed again while a budget made us wait.
  if (!underway.flight.HasAvailableReplacement(session_.mirror->cluster()))
    return Fail(underway, Outcome::kNeverReady, "a replacement did not stay Ready");
  const kube::EvictionResult result = Evict(session_, *move.pod, PurposeOf(move));
  if (result.outcome == EvictionOutcome::kAccepted || result.outcome == EvictionOutcome::kGone) {
    NoteEviction(session_, move);
    session_.events.Concluded(move, underway.flight.owner(), true,
                              "its replacement started first, on " + underway.flight.landed_on());
    underway.noted = true;
    underway.evict_at.reset();
    return false;
  }
  // Evicting this same pod twice does no harm, so an unknown outcome is tried again too.
  if ((IsPassing(result.outcome) || result.outcome == EvictionOutcome::kUnknown) &&
      ++underway.attempts <= kMostAttempts) {
    underway.evict_at = NextAttempt(result, underway.attempts - 1);
    return false;
  }
  NoteRefusal(session_, move, result.message);
  return Fail(underway, Outcome::kUndone, "the old pod's eviction was refused");
}

bool Executor::Fail(Underway& underway, Outcome outcome, const std::string& why) {
  const planner::Move& move = underway.flight.move();
  LOG(WARNING) << fmt::format(R"("Stopping this workload's moves" pod={:?} reason={:?})",
                              move.pod->FullName(), why);
  ResultOf(underway).outcome = outcome;
  GiveBack(underway, session_.client);
  session_.memory.BackOff(move.workload, why, Now(), session_.policy.pacing);
  session_.memory.Impose(circumstances_);
  session_.events.Concluded(move, underway.flight.owner(), false, why);
  ++setbacks_;
  return End(underway);
}

void Executor::LeaveOpen(const Flight& flight) {
  if (flight.move().method == Method::kStartFirst || !flight.HasPromptOwner()) return;
  const bool awaits_node = flight.kind() == Replacement::kAwaitsNode;
  session_.memory.open_moves[flight.move().workload] = {Now(), flight.replicas(), awaits_node};
}

void Executor::GiveBack(Underway& underway, kube::ApiClient& client) {
  const planner::Move& move = underway.flight.move();
  if (!underway.released || underway.noted) return;
  if (underway.listed) ResultOf(underway).outcome = Outcome::kUndone;
  undo_failure_.Update(Restore(client, *underway.released));
  circumstances_.held_workloads.emplace(
      move.workload,
      Hold{HoldReason::kReplicasOnTheirWay, "a move has just been undone", "run again"});
}

bool Executor::End(Underway& underway) {
  const planner::Move& move = underway.flight.move();
  if (underway.listed) session_.metrics.CountOutcome(ResultOf(underway).outcome);
  planner_.Release(*move.pod);
  planner_.Resume(move.workload);
  ++progress_;
  return true;
}

Status Executor::WindUp(kube::ApiClient& client) {
  for (Underway& underway : underway_) {
    const planner::Move& move = underway.flight.move();
    if (underway.listed && move.method == Method::kEvict && !underway.noted)
      NoteEviction(session_, move);
    if (underway.flight.LacksReadyReplacement()) LeaveOpen(underway.flight);
    GiveBack(underway, client);
    End(underway);
  }
  underway_.clear();
  for (const auto& [time, workload] : std::exchange(retries_, {})) planner_.Resume(workload);

  RETURN_IF_ERROR(undo_failure_);
  if (!cannot_evict_ || !report_.plan.moves.empty()) return absl::OkStatus();
  return absl::PermissionDeniedError("no move could be made: " + *cannot_evict_);
}

}  // namespace rebalancer::controller
