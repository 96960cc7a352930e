#include "rebalancer/planner/planner.h"

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <utility>

#include "evaluation/evaluator.h"
#include "packing/packing.h"
#include "rebalancer/scheduler/waiting_pods.h"
#include "search/candidates.h"
#include "search/choice.h"
#include "search/drain.h"
#include "search/ledger.h"
#include "search/unsteered_order.h"
#include "search/workload_queue.h"

namespace rebalancer::planner {
struct Planner::State {
  Candidates CandidatesOf(const cluster::Workload& workload) const {
    return {*evaluator, strategies, circumstances.focus, workload};
  }

  void LineUp(const cluster::Workload& workload) {
    if (ledger.HasOpenCommand(workload.id)) return;
    const Candidates candidates = CandidatesOf(workload);
    if (candidates.empty()) return;
    Candidates::Urgency urgency = candidates.urgency();
    const strategies::Tier tier = unsteered.Admit(evaluator->scheduler(), workload, urgency.tier);
    if (!evaluator->Steers()) urgency.tier = tier;
    queue.Add(cluster->nodes(), workload, urgency);
  }

  bool WorkloadsWait() const { return !queue.empty() || unsteered.HasDeferred(); }

  // Empty if the workload or node that was looked at cannot move.
  std::vector<Decision> Decide() {
    if (!packing.IsUnderWay() && WorkloadsWait()) return DecideWorkload();
    if (!packing.IsUnderWay() && !drains.empty()) return DecideDrain();
    return packing.Decide();
  }

  std::vector<Decision> DecideWorkload() {
    const WorkloadQueue::Turn turn = queue.empty() ? unsteered.PopDeferred() : queue.Pop();
    const cluster::Workload* workload = cluster->FindWorkload(turn.workload);
    if (workload == nullptr || ledger.HasOpenCommand(turn.workload)) return {};
    Choice choice = Choose(*evaluator, *workload, CandidatesOf(*workload));
    RespectReservations(*evaluator, ledger, choice);
    if (choice.decision && unsteered.Defer(turn, *choice.decision, cluster->nodes())) return {};
    if (!choice.decision) unsteered.Shelve(turn, *workload, choice.held, cluster->nodes());
    held_by_workload.insert_or_assign(turn.workload, std::move(choice.held));
    std::vector<Decision> decisions;
    if (choice.decision) decisions.push_back(*std::move(choice.decision));
    return decisions;
  }

  // A node stays first in line until it is empty, or cannot be emptied.
  std::vector<Decision> DecideDrain() {
    DrainVerdict verdict = EvaluateDrain(*evaluator, drains.front(), circumstances.focus, ledger);
    held_by_drain.insert(held_by_drain.end(), verdict.held.begin(), verdict.held.end());
    if (verdict.decisions.empty()) drains.pop_front();
    return std::move(verdict.decisions);
  }

  CommandId Open(const Decision& decision, const Move& move) {
    queue.NoteMove(move.workload);
    unsteered.NoteMove(evaluator->scheduler(), decision);
    for (const ActiveStrategy& active : strategies)
      active.strategy->Moved(evaluator->context(), *decision.pod, decision.likeliest);
    const CommandId id =
        ledger.Open({move.pod, move.workload, move.from, move.to.empty() ? Name() : move.to.front(),
                     decision.replacement});
    if (move.for_packing) packing.NoteCommand(*move.pod, id);
    return id;
  }

  std::vector<Drain> FindDrains() const {
    std::vector<Drain> found;
    for (const ActiveStrategy& active : strategies) {
      for (const cluster::NodeId node : active.strategy->NodesToEmpty(evaluator->context()))
        found.push_back({&active, cluster->nodes().NameOf(node)});
    }
    return found;
  }

  void Survey() {
    packing.FindSpare();
    for (const ActiveStrategy& active : strategies) active.strategy->Survey(evaluator->context());
  }

  const Settings& settings;
  const Circumstances& circumstances;
  Ledger ledger{settings.limits};
  std::vector<ActiveStrategy> strategies;
  cluster::Cluster* cluster = nullptr;
  std::optional<Evaluator> evaluator;
  WorkloadQueue queue;
  UnsteeredOrder unsteered{queue, settings.limits};
  std::deque<Drain> drains;
  Packing packing{strategies, ledger};
  std::map<cluster::WorkloadId, std::vector<HeldPod>> held_by_workload;
  std::vector<HeldPod> held_by_drain;
};

Planner::Planner(const Settings& settings, const Circumstances& circumstances)
    : state_(new State{settings, circumstances}) {
  for (const Profile& profile : settings.profiles) {
    for (const strategies::StrategyConfig& config : profile.strategies)
      state_->strategies.push_back({&profile, &config, config.make()});
  }
}

Planner::~Planner() = default;

void Planner::Attach(cluster::Cluster& cluster) {
  State& state = *state_;
  state.cluster = &cluster;
  state.evaluator.emplace(cluster, state.settings, state.circumstances, state.strategies,
                          state.ledger);
  state.ledger.Attach(cluster);
  state.packing.Attach(*state.evaluator);
  PlaceWaitingPods();
  state.Survey();
}

void Planner::PlaceWaitingPods() {
  state_->ledger.HideWaitingReplacements();
  state_->packing.KeepPromisedRoom();
  cluster::Trial trial(*state_->cluster);
  scheduler::PlaceWaitingPods(state_->evaluator->scheduler(), trial);
  trial.Keep();
}

void Planner::BeginPass() {
  State& state = *state_;
  state.queue.Clear();
  state.unsteered.Clear();
  state.drains.clear();
  state.held_by_workload.clear();
  state.held_by_drain.clear();
  state.evaluator->set_detail(Detail::kInWords);
  state.packing.BeginPass();
  state.Survey();
  for (const cluster::Workload& workload : state.cluster->workloads()) state.LineUp(workload);
  std::ranges::copy(state.FindDrains(), std::back_inserter(state.drains));
}

bool Planner::HasWork() const {
  const State& state = *state_;
  if (state.packing.IsUnderWay()) return state.packing.HasNews();
  return state.WorkloadsWait() || (!state.ledger.HasOpenCommands() &&
                                   (!state.drains.empty() || state.packing.HasMoreToPlan()));
}

std::optional<Command> Planner::Next() {
  State& state = *state_;
  const std::vector<Decision> decisions = state.Decide();
  if (decisions.empty()) return std::nullopt;
  std::vector<Step> steps;
  steps.reserve(decisions.size());
  for (const Decision& decision : decisions)
    steps.push_back(StepOf(decision, state.cluster->nodes()));
  steps.front().outlooks = OutlooksOf(decisions.front(), state.cluster->nodes());
  const CommandId id = state.Open(decisions.front(), steps.front().move);
  return Command{id, std::move(steps)};
}

void Planner::Report(CommandId id, const CommandReport& report) {
  State& state = *state_;
  const Ledger::Entry& entry = state.ledger[id];
  const bool counted = entry.counts();
  const bool was_open = entry.is_open();
  state.ledger.Update(id, report);
  state.packing.NoteNews();
  if (counted && !entry.counts()) {
    for (const ActiveStrategy& active : state.strategies)
      active.strategy->MoveWithdrawn(state.evaluator->context(), *entry.pod);
  }
  const cluster::Workload* workload = state.cluster->FindWorkload(entry.workload);
  if (was_open && workload != nullptr) state.LineUp(*workload);
}

Name Planner::Retarget(CommandId id, const cluster::PodRecord& replacement,
                       std::span<const Name> nodes) {
  State& state = *state_;
  const cluster::NodeIndex& index = state.cluster->nodes();
  if (state.settings.scheduler.Find(*replacement.spec->scheduler_name) == nullptr) return {};
  state.ledger.HideWaitingReplacements();
  const cluster::NodeSet feasible = [&] {
    const cluster::Pod& pod = *state.cluster->FindPod(replacement);
    cluster::Trial trial(*state.cluster);
    trial.SetPresence(pod, cluster::Presence::kGone);
    const auto kept = state.ledger.stand_ins().find(id);
    if (kept != state.ledger.stand_ins().end() && kept->second != nullptr)
      trial.SetPresence(*kept->second, cluster::Presence::kGone);
    return state.evaluator->scheduler().Filter(scheduler::Incoming::Like(pod)).nodes();
  }();
  for (const Name& name : nodes) {
    const cluster::NodeId node = index.Find(*name);
    if (node == cluster::kNoNode || !feasible.Contains(node)) continue;
    state.ledger.Retarget(id, node);
    return name;
  }
  return {};
}

CommandId Planner::Adopt(const Move& move) {
  return state_->ledger.Open({move.pod, move.workload, move.from});
}

std::optional<Hold> Planner::CheckLimits(const cluster::PodRecord& pod) const {
  return state_->ledger.CheckLimits(*pod.node_name, pod.ns());
}

FenceChores Planner::TendFences() { return state_->packing.TendFences(); }

bool Planner::AwaitsHandOver() const { return state_->packing.AwaitsHandOver(); }

void Planner::Finish() { state_->packing.Finish(); }

const PackingVerdicts& Planner::packing() const { return state_->packing.verdicts(); }

std::vector<HeldPod> Planner::Held() const {
  std::vector<HeldPod> held;
  for (const auto& [workload, pods] : state_->held_by_workload)
    held.insert(held.end(), pods.begin(), pods.end());
  held.insert(held.end(), state_->held_by_drain.begin(), state_->held_by_drain.end());
  std::ranges::copy(state_->packing.Held(), std::back_inserter(held));
  std::ranges::stable_sort(held, cluster::PodOrder(), &HeldPod::pod);
  const auto repeats = std::ranges::unique(held, {}, &HeldPod::pod);
  held.erase(repeats.begin(), repeats.end());
  return held;
}

Planner::Opinion Planner::OpinionOn(const cluster::Pod& pod) {
  State& state = *state_;
  Opinion opinion;
  const auto note_proposal = [&](const ActiveStrategy& by) {
    if (std::ranges::count(opinion.proposed_by, by.config->name) == 0)
      opinion.proposed_by.push_back(by.config->name);
  };
  const auto note_move = [&](const Decision& decision) {
    if (!opinion.move) opinion.move = Describe(decision, state.cluster->nodes());
    opinion.hold.reset();
  };
  for (Candidates candidates = state.CandidatesOf(*pod.workload); !candidates.empty();) {
    auto [candidate, reasons] = candidates.Pop();
    if (candidate != &pod) continue;
    for (const EvictionReason& reason : reasons) note_proposal(*reason.by);
    const ReplicaCounts counts = ReplicaCounts::Of(*pod.workload, state.circumstances.now);
    opinion.hold = state.evaluator->Screen(pod, counts, reasons);
    if (opinion.hold) break;
    const Verdict verdict = state.evaluator->Evaluate(pod, counts, reasons);
    if (const auto* hold = std::get_if<Hold>(&verdict)) opinion.hold = *hold;
    if (const auto* decision = std::get_if<Decision>(&verdict)) note_move(*decision);
  }
  for (const Drain& drain : state.FindDrains()) {
    if (state.cluster->nodes().Find(drain.node) != pod.node) continue;
    const DrainVerdict verdict =
        EvaluateDrain(*state.evaluator, drain, state.circumstances.focus, state.ledger);
    for (const Decision& decision : verdict.decisions) {
      if (decision.pod != &pod) continue;
      note_proposal(*drain.by);
      note_move(decision);
    }
    for (const HeldPod& held : verdict.held) {
      if (held.pod != pod.record) continue;
      note_proposal(*drain.by);
      if (!opinion.move && !opinion.hold) opinion.hold = *held.hold;
    }
  }
  if (!opinion.move) state.packing.AddOpinion(pod, opinion);
  return opinion;
}

void Planner::AssumePass(cluster::Trial& trial, std::vector<Move>& moves) {
  State& state = *state_;
  while (HasWork()) {
    for (const Decision& decision : state.Decide()) {
      const Move& move = moves.emplace_back(Describe(decision, state.cluster->nodes()));
      const CommandId id = state.Open(decision, move);
      state.evaluator->Assume(decision, trial);
      // Another pass must follow, whose holds replace those of this one.
      state.evaluator->set_detail(Detail::kReasonOnly);
      Report(id, {Progress::kEnded});
    }
  }
}

Plan Planner::PlanAll() {
  Plan plan;
  size_t moves_before = 0;
  do {
    moves_before = plan.moves.size();
    BeginPass();
    cluster::Trial trial(*state_->cluster);
    AssumePass(trial, plan.moves);
    trial.Keep();
  } while (plan.moves.size() > moves_before);
  plan.held = Held();
  plan.packing = packing();
  return plan;
}

size_t Planner::CountRepairsBySteering() {
  State& state = *state_;
  state.evaluator->PretendToSteer();
  state.evaluator->set_detail(Detail::kReasonOnly);
  for (const auto& [id, held] : state.held_by_workload)
    state.LineUp(*state.cluster->FindWorkload(id));
  if (!state.held_by_drain.empty())
    std::ranges::copy(state.FindDrains(), std::back_inserter(state.drains));
  std::vector<Move> moves;
  cluster::Trial trial(*state.cluster);
  AssumePass(trial, moves);
  std::set<const cluster::PodRecord*> pods;
  for (const Move& move : moves) pods.insert(move.pod.get());
  return pods.size();
}

Plan MakePlan(cluster::Cluster& cluster, const Settings& settings,
              const Circumstances& circumstances) {
  Planner planner(settings, circumstances);
  planner.Attach(cluster);
  return planner.PlanAll();
}

}  // namespace rebalancer::planner
