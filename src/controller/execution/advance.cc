#include "execution/advance.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "rebalancer/planner/planner.h"
#include "steering/steering_api.h"

namespace rebalancer::controller {
namespace {

using namespace std::chrono_literals;
using analysis::Outcome;
using kube::EvictionOutcome;
using kube::EvictionResult;
using planner::Hold;
using planner::HoldReason;
using planner::Progress;

constexpr int kMostAttempts = 5;
// An older decision is made again rather than carried out.
constexpr Duration kOldestDecision = 5s;
// The API server retries an eviction's write conflicts for about 10 seconds.
constexpr Duration kLongestEviction = 15s;
// How long a run stays to see whether a webhook removes the pod that it has refused to have
// evicted.
constexpr Duration kVetoWatch = 3s;
// A victim that vanishes between our prediction and the scheduler's would spoil the next move.
constexpr Duration kVictimWait = 3s;

// How long an undo waits to see the replacement that it must have removed.
constexpr Duration kReplacementWait = 2s;
// Time for a nomination to show in our view.
constexpr Duration kNominationWait = 300ms;

// Trying again soon may succeed.
bool IsPassing(EvictionOutcome outcome) {
  using enum EvictionOutcome;
  return outcome == kBudgetSpent || outcome == kBudgetNotSynced || outcome == kThrottled ||
         outcome == kConflict || outcome == kNotSent;
}

bool HadGone(EvictionOutcome outcome) {
  return outcome == EvictionOutcome::kGone || outcome == EvictionOutcome::kUidConflict;
}

Hold HoldFor(const EvictionResult& answer) {
  std::string remedy = "run again";
  if (LacksRight(answer)) {
    const auto says = [&](const char* words) {
      return answer.message.find(words) != std::string::npos;
    };
    remedy = says("cannot patch") ? "grant patch on pods" : "grant create on pods/eviction";
    // OwnerReferencesPermissionEnforcement wants the right to delete pods, which we never ask for.
    if (says("ownerRef")) remedy = "turn startFirst off";
  }
  return {answer.outcome == EvictionOutcome::kSeveralBudgets ? HoldReason::kSeveralBudgets
                                                             : HoldReason::kEvictionRefused,
          fmt::format("the API server refused ({}): {}", NameOf(answer.outcome), answer.message),
          std::move(remedy)};
}

// One call of Advance.
class Machine {
 public:
  Machine(const TrackedMove& move, const Observation& seen, Instant now,
          const policy::Pacing& pacing)
      : move_(move),
        step_(move.step),
        state_(move.state),
        seen_(seen),
        now_(now),
        pacing_(pacing) {}

  Transition Run() && {
    using enum Stage;
    if (seen_.victim == VictimIs::kGone && !state_.victim_gone) state_.victim_gone = now_;
    state_.arrival = seen_.arrival;
    state_.prompt_owner = seen_.prompt_owner;
    switch (state_.stage) {
      case kBeginning:
        Beginning();
        break;
      case kPutOff:
        PutOff();
        break;
      case kRequested:
        Requested();
        break;
      case kVetoed:
        Vetoed();
        break;
      case kPlacing:
        if (MayGoOn()) Placing();
        break;
      case kStarting:
        if (MayGoOn()) Starting();
        break;
      case kProbation:
        if (MayGoOn()) Probation();
        break;
      case kFinishing:
        Finishing();
        break;
      case kUndoing:
        Undoing();
        break;
      case kVictimLeaving:
        if (HasVictimLeft() || RunEnds()) Close();
        break;
      case kClosed:
        break;
    }
    if (state_.pod_move_made && !NeedsSteering()) EndSteering();
    // What is left of it is the next run's to judge.
    if (RunEnds() && !move_.starts_first() && !state_.pod_move_made) EndCommand();
    if (state_.stage == move_.state.stage) state_.inherited = false;
    return {std::move(state_), std::move(effects_)};
  }

 private:
  void Beginning() {
    if (seen_.answer && !OnAnswerToBeginning(*seen_.answer)) return;
    if (seen_.clearance == Clearance::kWait) return PutOffUntil(now_);
    if (seen_.clearance != Clearance::kGo) return Withdraw();
    if (seen_.victim != VictimIs::kUntouched)
      return OnRefusal({EvictionOutcome::kGone, "it had already gone"});
    if (seen_.victim_must_stay || now_ > state_.since + kOldestDecision)
      return OnRefusal({EvictionOutcome::kConflict,
                        "the decision was out of date before it could be carried out"});
    // First, so that the move counts against the cap even if we are killed, and so that
    // its PodMove is looked for.
    if (move_.is_followed() && (!move_.starts_first() || step_.move.steered) &&
        !std::exchange(state_.stored, true))
      return Emit(effect::Store{});
    if (IsToSendSteer()) state_.pod_move_made = now_;
    Emit(effect::Send{step_.begin[state_.answered]});
  }

  bool IsToSendSteer() const {
    return std::holds_alternative<planner::Steer>(step_.begin[state_.answered]);
  }

  // True if there is more to send.
  bool OnAnswerToBeginning(const EvictionResult& answer) {
    using enum EvictionOutcome;
    const bool was_sent = state_.pod_move_made && IsToSendSteer();
    if (answer.outcome != kAccepted &&
        (was_sent || std::holds_alternative<planner::Fence>(step_.begin[state_.answered]))) {
      // That is not the pod's fault. It is decided afresh, and unsteered if the trouble lasts.
      Emit(effect::Throttled{now_ + 1s});
      PutOffUntil(now_ + 1s);
      return false;
    }
    if (state_.answered + 1 < step_.begin.size()) {
      // A budget is asked last, and may allow it once the replacement is there.
      const bool admitted = answer.outcome == kAccepted || answer.outcome == kBudgetSpent ||
                            answer.outcome == kBudgetNotSynced;
      if (admitted)
        ++state_.answered;
      else
        OnRefusal(answer);
      return admitted;
    }
    const bool evicts = std::holds_alternative<planner::Eviction>(step_.begin.back());
    if (answer.outcome == kAccepted || answer.outcome == kUnknown) {
      Enter(Stage::kRequested);
      state_.accepted = answer.outcome == kAccepted;
      if (state_.accepted)
        NoteEffect();
      else
        Emit(effect::AnswerLost{answer.message});
    } else if (evicts &&
               (answer.outcome == kEvacuationStarted || answer.outcome == kDeniedByWebhook)) {
      OnVeto(answer);
    } else {
      OnRefusal(answer);
    }
    return false;
  }

  // Nothing has changed in the cluster.
  void OnRefusal(const EvictionResult& answer) {
    using enum EvictionOutcome;
    const bool gone = HadGone(answer.outcome);
    if ((gone || IsPassing(answer.outcome) || answer.outcome == kUnknown) &&
        ScheduleRetry(answer)) {
      if (answer.outcome == kThrottled || answer.outcome == kNotSent)
        Emit(effect::Throttled{state_.next_attempt});
      return PutOffUntil(state_.next_attempt,
                         gone ? std::optional(Hold{HoldReason::kEvictionRefused,
                                                   "it had already gone", "none needed"})
                              : std::nullopt);
    }
    Emit(effect::Refused{answer});
    state_.hold = HoldFor(answer);
    Withdraw();
  }

  void OnVeto(const EvictionResult& answer) {
    const bool will_go = answer.outcome == EvictionOutcome::kEvacuationStarted;
    if (will_go && state_.may_go_on_in_background) {
      Emit(effect::EvacuationStarted{});
      state_.hold = BackgroundEviction();
      return Close();
    }
    Emit(effect::Refused{answer});
    state_.hold = HoldFor(answer);
    Enter(Stage::kVetoed);
    if (will_go) Strike("a webhook refused an eviction, and moves the pod in its own way");
  }

  void PutOff() {
    if (seen_.clearance > Clearance::kWait ||
        (seen_.clearance == Clearance::kGo && now_ >= state_.next_attempt))
      Withdraw();
  }

  void Requested() {
    const bool overdue = now_ > state_.since + kLongestEviction;
    if (seen_.victim != VictimIs::kUntouched) {
      if (!state_.accepted) NoteEffect();
      state_.stage = Stage::kPlacing;
    } else if (overdue || (RunEnds() && move_.starts_first())) {
      if (overdue && state_.accepted) Emit(effect::ViewIsStale{});
      if (!state_.accepted) {
        state_.closes_as = Progress::kWithdrawn;
        state_.hold = {HoldReason::kEvictionRefused, "the answer to an eviction was lost",
                       "run again"};
      }
      if (move_.starts_first()) return BeginUndo();
      if (!state_.accepted) return Close();
      state_.stage = Stage::kPlacing;
    }
  }

  void Vetoed() {
    if (seen_.victim != VictimIs::kUntouched) {
      // Its landing is the webhook's doing, so it is not judged.
      state_.landed = true;
      Strike("a webhook refused an eviction, but the pod was removed all the same");
      Enter(Stage::kPlacing);
    } else if (now_ >= state_.since + pacing_.ready_timeout) {
      Close();
    } else if (now_ >= state_.since + kVetoWatch) {
      state_.closes_as = Progress::kWithdrawn;
      EndCommand();
    }
  }

  // For the stages in which we wait for the replacement.
  bool MayGoOn() {
    if (move_.is_followed() && !seen_.wanted) {
      NeedsNoReplacement();
      return false;
    }
    if (!CanUndo() || (seen_.clearance == Clearance::kGo && seen_.victim == VictimIs::kReleased &&
                       !seen_.victim_must_stay))
      return true;
    BeginUndo();
    return false;
  }

  void Placing() {
    if (seen_.arrival >= Arrival::kBound) {
      state_.stage = Stage::kStarting;
      if (!state_.inherited) state_.since = now_;
      if (!std::exchange(state_.landed, true)) OnLanding();
      return;
    }
    if (!move_.is_followed()) {
      if (step_.replacement != planner::Replacement::kNone && now_ <= state_.since + kPatience)
        return;
      Emit(effect::Concluded{Outcome::kCleanedUp});
      return Close();
    }
    if (state_.pod_move_made) Steer();
    const bool unschedulable = seen_.arrival == Arrival::kUnschedulable &&
                               !(state_.binding_refused && seen_.replacement->FailedToBind());
    if (unschedulable && step_.replacement == planner::Replacement::kAwaitsNode) {
      if (state_.awaited) Emit(effect::Concluded{Outcome::kAwaitsNode});
      return EndCommand();
    }
    if (state_.awaited && !state_.landed && !move_.HoldsUpOthers(now_) &&
        !std::exchange(state_.late, true))
      Emit(planner::CommandReport{Progress::kLate});
    // The victim's departure may yet bring the room, or the quota.
    if (unschedulable && !move_.starts_first()) state_.waits_for_victim = true;
    if (state_.waits_for_victim && !state_.victim_gone) return;
    if (now_ >= std::max(state_.since, state_.victim_gone.value_or(state_.since)) +
                    pacing_.replacement_timeout)
      OnNeverPlaced();
  }

  void Steer() {
    const auto& replacement = seen_.replacement;
    if (seen_.answer) return EndSteering();
    if (replacement != nullptr && replacement->FailedToBind()) {
      if (!std::exchange(state_.binding_refused, true)) {
        state_.late = true;
        Emit(planner::CommandReport{.progress = Progress::kLate,
                                    .replacement_uid = replacement->uid});
      }
      // The scheduler clears the nomination at each failure.
      if (!replacement->node_name->empty() || now_ < state_.next_nomination || !NeedsSteering())
        return;
      state_.next_nomination = now_ + kNominationWait;
      return Emit(effect::Nominate{replacement});
    }
    // Once a pod has been kept waiting, its time must run out.
    const planner::Steer& steer = SteerOf(step_);
    const bool knows_name = replacement != nullptr || steer.naming == cluster::Naming::kAsVictim;
    if (state_.binding_refused || !knows_name || now_ < *state_.pod_move_made + kPodMoveLife / 3)
      return;
    state_.pod_move_made = now_;
    Emit(effect::RenewSteering{replacement != nullptr ? replacement->name : steer.name});
  }

  bool NeedsSteering() const {
    using enum Stage;
    return (state_.stage == kBeginning || state_.stage == kRequested || state_.stage == kPlacing) &&
           !state_.failed && seen_.clearance != Clearance::kLastChance &&
           !(state_.binding_refused && now_ > *state_.pod_move_made + kPodMoveLife);
  }

  void EndSteering() {
    state_.pod_move_made.reset();
    Emit(effect::EndSteering{});
  }

  void OnLanding() {
    const std::string& node = *seen_.replacement->node_name;
    const planner::Outlook* outlook = OutlookOn(step_, node);
    if (state_.awaited)
      Emit(planner::CommandReport{.progress = Progress::kUnderWay,
                                  .replacement_uid = seen_.replacement->uid});
    if (state_.failed) return;
    Emit(effect::Landed{node, outlook != nullptr ? std::optional(*outlook) : std::nullopt});
    if (outlook != nullptr && !outlook->gain)
      return Fail(Outcome::kNoGain,
                  fmt::format("a replacement landed on {}, which was no gain", node));
    Emit(effect::Concluded{step_.move.measure == strategies::Measure::kNone ? Outcome::kCleanedUp
                                                                            : Outcome::kGain});
  }

  void OnNeverPlaced() {
    if (seen_.arrival == Arrival::kNone && !seen_.prompt_owner) return NeedsNoReplacement();
    if (seen_.arrival == Arrival::kGated)
      return Fail(Outcome::kStaysPending, "a replacement stayed behind a scheduling gate");
    if (seen_.arrival != Arrival::kUnschedulable)
      return Fail(Outcome::kNoReplacement, "no replacement was made and scheduled");
    if (state_.awaited) Emit(effect::StayedPending{seen_.replacement});
    Fail(Outcome::kStaysPending, "a replacement stayed Pending");
  }

  void Starting() {
    if (!move_.is_followed()) return Close();
    if (seen_.arrival == Arrival::kAvailable) {
      state_.stage = Stage::kProbation;
      state_.restarts = Restarts();
      // The node's clock may differ from ours, so we go by it only for what we could not watch.
      state_.steady_since = state_.inherited ? Instant() : now_;
    } else if (state_.inherited && CanUndo()) {
      BeginUndo();
    } else if (seen_.arrival < Arrival::kBound) {
      Enter(Stage::kPlacing);
    } else if (now_ >= state_.since + pacing_.ready_timeout) {
      Fail(Outcome::kNeverReady, "a replacement never became Ready");
    }
  }

  void Probation() {
    if (!HasStayedUp()) {
      if (CanUndo()) return Fail(Outcome::kNeverReady, "a replacement did not stay Ready");
      state_.stage = Stage::kStarting;
      state_.inherited = false;
      if (now_ >= state_.since + pacing_.ready_timeout)
        Fail(Outcome::kNeverReady, "a replacement did not stay Ready");
      return;
    }
    const Instant up_since =
        std::max(seen_.replacement->ReadySince(), seen_.replacement->health->last_restart);
    state_.steady_since = std::max(state_.steady_since, std::min(up_since + 1s, now_));
    if (seen_.replacement->finished() || now_ >= state_.steady_since + pacing_.probation) {
      state_.stage = CanUndo() ? Stage::kFinishing : Stage::kVictimLeaving;
      state_.attempts = 0;
    } else if (!move_.starts_first() && HasVictimLeft()) {
      EndCommand();
    }
  }

  void Finishing() {
    using enum EvictionOutcome;
    if (!seen_.answer && CanUndo()) {
      if (!MayGoOn()) return;
      if (!HasStayedUp()) return Fail(Outcome::kNeverReady, "a replacement did not stay Ready");
      if (now_ >= state_.next_attempt) Emit(effect::Send{planner::Eviction::kReal});
      return;
    }
    // With no answer in hand, the pod has gone since an attempt whose answer was lost.
    const EvictionResult answer =
        seen_.answer.value_or(EvictionResult{state_.attempts > 0 ? kAccepted : kGone});
    if (answer.outcome == kAccepted || HadGone(answer.outcome)) {
      if (answer.outcome == kAccepted) {
        state_.closes_as = Progress::kEnded;
        Emit(effect::Evicted{});
      }
      state_.stage = Stage::kVictimLeaving;
      state_.steady_since = now_;
      return;
    }
    // Evicting this same pod twice does no harm, so an unknown outcome is tried again too.
    if ((IsPassing(answer.outcome) || answer.outcome == kUnknown) && ScheduleRetry(answer)) return;
    Emit(effect::Refused{answer});
    if (answer.outcome != kEvacuationStarted) state_.closes_as = Progress::kWithdrawn;
    Fail(Outcome::kUndone, "the old pod's eviction was refused");
  }

  // Left to itself, the owner might keep the new pod and remove the old one, which we may not
  // evict.
  void Undoing() {
    constexpr size_t kMarked = 1;
    constexpr size_t kRestored = 2;
    const bool may_wait = seen_.clearance != Clearance::kLastChance;
    if (const auto& answer = seen_.answer) {
      const bool done = answer->outcome == EvictionOutcome::kAccepted || HadGone(answer->outcome);
      if (!done && may_wait && ScheduleRetry(*answer)) return;
      // A pod that is not Ready goes first even without the mark.
      if (!done && (state_.answered == kMarked || seen_.replacement->ready)) {
        return CloseUndone(absl::UnavailableError(fmt::format(
            "undoing the release of {}: {}", step_.move.pod->FullName(), answer->message)));
      }
      if (++state_.answered == kRestored) return CloseUndone(absl::OkStatus());
    } else if (!CanUndo()) {
      return Close();
    } else if (may_wait && now_ < state_.next_attempt) {
      return;
    }
    if (seen_.replacement == nullptr && state_.answered < kMarked) {
      if (may_wait && now_ < state_.since + kReplacementWait) return;
      state_.answered = kMarked;
    }
    Emit(effect::Send{state_.answered < kMarked ? planner::RemoveFirstOnScaleIn(seen_.replacement)
                                                : *step_.undo});
  }

  void CloseUndone(Status status) {
    if (!state_.hold && !state_.failed)
      state_.hold = {HoldReason::kReplicasOnTheirWay, "a move has just been undone", "run again"};
    Emit(effect::Undone{std::move(status)});
    Close();
  }

  bool RunEnds() const { return seen_.clearance >= Clearance::kRunEnds; }
  bool CanUndo() const { return step_.undo && seen_.victim < VictimIs::kTerminating; }
  bool HasVictimLeft() const {
    return state_.victim_gone || now_ > state_.steady_since + kVictimWait;
  }
  int32_t Restarts() const { return static_cast<int32_t>(seen_.replacement->health->restarts); }
  bool HasStayedUp() const {
    return seen_.arrival == Arrival::kAvailable && Restarts() == state_.restarts;
  }

  void Emit(Effect effect) { effects_.push_back(std::move(effect)); }

  void Enter(Stage stage) {
    state_.stage = stage;
    state_.since = now_;
  }

  void NoteEffect() {
    Emit(effect::TookEffect{});
    if (!move_.starts_first()) Emit(effect::Evicted{});
  }

  // False once there have been attempts enough.
  bool ScheduleRetry(const EvictionResult& answer) {
    // A budget that was not yet counted asks for 10 seconds, but is mostly counted within one.
    const bool obey = answer.retry_after && answer.outcome == EvictionOutcome::kThrottled;
    state_.next_attempt =
        now_ + (obey ? Duration(*answer.retry_after) : Duration(500 << state_.attempts));
    return ++state_.attempts < kMostAttempts;
  }

  void PutOffUntil(Instant time, std::optional<Hold> hold_pod = std::nullopt) {
    state_.stage = Stage::kPutOff;
    state_.next_attempt = time;
    Emit(planner::CommandReport{.progress = Progress::kPutOff, .hold_pod = std::move(hold_pod)});
  }

  void Strike(std::string why) {
    if (!std::exchange(state_.failed, true)) Emit(effect::Strike{std::move(why)});
    if (!CanUndo()) EndCommand();
  }

  // The move stays open until its workload has recovered, unless it can be undone.
  void Fail(Outcome outcome, std::string why) {
    if (!state_.failed) Emit(effect::Concluded{outcome});
    Strike(std::move(why));
    if (CanUndo()) BeginUndo();
  }

  void NeedsNoReplacement() {
    if (!state_.landed && !state_.failed) Emit(effect::Concluded{Outcome::kNoReplacement});
    if (CanUndo())
      BeginUndo();
    else
      Close();
  }

  void BeginUndo() {
    state_.stage = Stage::kUndoing;
    state_.answered = 0;
    state_.attempts = 0;
    state_.next_attempt = now_;
  }

  void EndCommand() {
    if (std::exchange(state_.awaited, false))
      Emit(planner::CommandReport{state_.closes_as, state_.hold});
  }

  void Withdraw() {
    state_.closes_as = Progress::kWithdrawn;
    Close();
  }

  void Close() {
    state_.stage = Stage::kClosed;
    EndCommand();
  }

  const TrackedMove& move_;
  const planner::Step& step_;
  MoveState state_;
  const Observation& seen_;
  const Instant now_;
  const policy::Pacing& pacing_;
  std::vector<Effect> effects_;
};

}  // namespace

Transition Advance(const TrackedMove& move, const Observation& seen, Instant now,
                   const policy::Pacing& pacing) {
  return Machine(move, seen, now, pacing).Run();
}

const planner::Outlook* OutlookOn(const planner::Step& step, const std::string& node) {
  const auto name_of = [](const planner::Outlook& outlook) -> const std::string& {
    return *outlook.node;
  };
  const auto found = std::ranges::lower_bound(step.outlooks, node, {}, name_of);
  return found != step.outlooks.end() && *found->node == node ? &*found : nullptr;
}

const planner::Steer& SteerOf(const planner::Step& step) {
  return std::get<planner::Steer>(step.begin.end()[-2]);
}

bool LacksRight(const EvictionResult& answer) {
  return answer.outcome == EvictionOutcome::kForbidden &&
         answer.message.find(" cannot ") != std::string::npos;
}

Hold BackgroundEviction() {
  return {HoldReason::kReplicasOnTheirWay, "an eviction goes on in the background", "wait"};
}

}  // namespace rebalancer::controller
