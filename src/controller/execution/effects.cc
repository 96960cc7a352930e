// What the Executor does for each effect of a move.

#include <algorithm>

#include <fmt/format.h>
#include <glog/logging.h>

#include "execution/executor.h"
#include "rebalancer/analysis/surprise.h"
#include "telemetry/reporting.h"

namespace rebalancer::controller {

Time Executor::WholeSeconds() const {
  return std::chrono::floor<std::chrono::seconds>(environment_.Now());
}

analysis::MoveResult& Executor::List(Entry& entry) {
  if (!entry.listed) {
    const planner::Move& move = entry.move.step.move;
    entry.listed = report_.plan.moves.size();
    report_.plan.moves.push_back(move);
    report_.results->emplace_back();
    ++progress_;
    refusals_.erase(move.workload);
    if (move.for_measured_usage)
      environment_.memory.CoolDown(move.workload, WholeSeconds(), pacing_);
  }
  return (*report_.results)[*entry.listed];
}

void Executor::NoteLanding(const planner::Move& move, bool surprise) {
  environment_.memory.NoteLanding(*move.pod->spec->scheduler_name, surprise, WholeSeconds(),
                                  pacing_);
}

void Executor::NoteSteeredLanding(const Entry& entry, bool missed) {
  environment_.metrics.CountSteeredLanding(!missed);
  nominations_work_ = !missed && (nominations_work_ || entry.nominated);
  if (entry.lost_its_nodes) return;
  environment_.memory.NoteSteeredLanding(missed, WholeSeconds(), pacing_);
  environment_.memory.Impose(circumstances_);
}

void Executor::Apply(Entry& entry, const effect::Send& effect) {
  const planner::Move& move = entry.move.step.move;
  const auto answer = [](const Status& status) {
    return kube::EvictionResult{status.ok() ? kube::EvictionOutcome::kAccepted
                                            : kube::EvictionOutcome::kNotSent};
  };
  if (const auto* steer = std::get_if<planner::Steer>(&effect.request)) {
    entry.answer = answer(steerer_.Begin(move, *steer));
  } else if (const auto* fence = std::get_if<planner::Fence>(&effect.request)) {
    entry.answer = answer(steerer_.Fence(*move.from, fence->until));
  } else {
    entry.answer = gate_.Send(move, effect.request);
  }
}

void Executor::Apply(Entry& entry, const effect::Store&) {
  TakeStock();
  if (const Status stored = environment_.Remember(); !stored.ok())
    entry.answer = {kube::EvictionOutcome::kNotSent, MessageOf(stored)};
}

void Executor::Apply(Entry& entry, const effect::AnswerLost& effect) {
  LOG(WARNING) << EvictionLogLine("No answer; watching what becomes of the pod",
                                  entry.move.step.move)
               << fmt::format(" err={:?}", effect.why);
  // Whatever took the answer may have silenced the watches too.
  environment_.ReopenWatches();
}

void Executor::Apply(Entry&, const effect::Throttled& effect) { throttled_until_ = effect.until; }

void Executor::Apply(Entry& entry, const effect::Refused& effect) {
  gate_.NoteRefusal(entry.move.step.move, effect.answer.message);
  if (LacksRight(effect.answer) || effect.answer.outcome == kube::EvictionOutcome::kNotSent)
    cannot_evict_ = effect.answer.message;
}

void Executor::Apply(Entry& entry, const effect::TookEffect&) { List(entry); }

void Executor::Apply(Entry& entry, const effect::Evicted&) {
  const planner::Step& step = entry.move.step;
  gate_.NoteEviction(step.move);
  if (entry.source == Source::kMarkedPod) {
    LOG(INFO) << fmt::format(R"("Finished an earlier run's move" pod={:?})",
                             step.move.pod->FullName());
  } else if (entry.move.starts_first()) {
    environment_.events.Concluded(step.move, step.owner, true,
                                  "its replacement started first, on " + List(entry).landed);
  }
}

void Executor::Apply(Entry& entry, const effect::EvacuationStarted&) {
  gate_.NoteEvacuation(entry.move.step.move);
  List(entry);
}

void Executor::Apply(Entry&, const effect::ViewIsStale&) { stale_view_ = true; }

void Executor::Apply(Entry& entry, const effect::RenewSteering& effect) {
  steerer_.Renew(entry.move.step.move, SteerOf(entry.move.step), effect.pod);
}

void Executor::Apply(Entry& entry, const effect::Nominate& effect) {
  const planner::Name node =
      planner_.Retarget(entry.command, *effect.replacement, entry.move.step.move.to);
  entry.lost_its_nodes = node == nullptr;
  if (entry.lost_its_nodes) {
    entry.answer = {kube::EvictionOutcome::kGone};
    return;
  }
  entry.nominated = true;
  steerer_.Nominate(*effect.replacement, *node);
}

void Executor::Apply(Entry& entry, const effect::EndSteering&) {
  steerer_.End(entry.move.step.move);
}

void Executor::Apply(Entry& entry, const effect::Landed& effect) {
  const planner::Step& step = entry.move.step;
  any_landed_ = true;
  List(entry).landed = effect.node;
  const bool gain = !effect.outlook || effect.outlook->gain;
  if (step.move.steered) {
    NoteSteeredLanding(entry, std::ranges::none_of(step.move.to, [&](const planner::Name& node) {
                         return *node == effect.node;
                       }));
  } else if (effect.outlook && step.move.measure != strategies::Measure::kNone) {
    environment_.metrics.CountPrediction(gain);
    NoteLanding(step.move, !gain && entry.surprising);
  }
  VLOG(1) << fmt::format(R"("Replacement landed" pod={:?} node={:?})", step.move.pod->FullName(),
                         effect.node);
  if (gain && !entry.move.starts_first())
    environment_.events.Concluded(step.move, step.owner, true,
                                  "its replacement landed on " + effect.node);
}

void Executor::Apply(Entry& entry, const effect::StayedPending& effect) {
  const bool surprise =
      analysis::ContradictsModel(environment_.cluster().store(), *effect.replacement,
                                 environment_.policy.settings.scheduler, circumstances_.version);
  if (entry.move.step.move.steered) {
    entry.lost_its_nodes = entry.lost_its_nodes || !surprise;
    return NoteSteeredLanding(entry, true);
  }
  environment_.metrics.CountPrediction(false);
  NoteLanding(entry.move.step.move, surprise);
}

void Executor::Apply(Entry& entry, const effect::Concluded& effect) {
  if (entry.listed) List(entry).outcome = effect.outcome;
}

void Executor::Apply(Entry& entry, const effect::Strike& effect) {
  const planner::Step& step = entry.move.step;
  LOG(WARNING) << fmt::format(R"("Stopping this workload's moves" pod="{}/{}" reason={:?})",
                              step.move.workload.ns(), entry.move.state.pods.victim_name,
                              effect.why);
  environment_.memory.AddBackOff(step.move.workload, effect.why, WholeSeconds(), pacing_);
  environment_.memory.Impose(circumstances_);
  if (step.move.pod != nullptr)
    environment_.events.Concluded(step.move, step.owner, false, effect.why);
  setback_ = true;
}

void Executor::Apply(Entry& entry, const effect::Undone& effect) {
  if (entry.listed) List(entry).outcome = analysis::Outcome::kUndone;
  undo_failure_.Update(effect.status);
  LOG_IF(INFO, entry.source == Source::kMarkedPod && effect.status.ok()) << fmt::format(
      R"("Undid an earlier run's move" pod={:?})", entry.move.step.move.pod->FullName());
}

void Executor::Apply(Entry& entry, const planner::CommandReport& report) {
  const MoveState& state = entry.move.state;
  if (state.stage == Stage::kPutOff) refusals_[entry.move.step.move.workload] = state.attempts;
  // Not for one that was only put off, or passes would follow each other for as long as that lasts.
  if (!state.awaited && (entry.listed || state.hold)) ++progress_;
  planner_.Report(entry.command, report);
}

}  // namespace rebalancer::controller
