#include "rebalancer/planner/planner.h"

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <utility>

#include "agenda.h"
#include "candidates.h"
#include "choice.h"
#include "drain.h"
#include "judge.h"
#include "rebalancer/scheduler/waiting_pods.h"
#include "reservations.h"
#include "tally.h"

namespace rebalancer::planner {
struct Planner::State {
  Candidates CandidatesOf(const cluster::Workload& workload) const {
    return {*judge, strategies, circumstances.focus, workload};
  }

  void LineUp(const cluster::Workload& workload) {
    if (in_flight.contains(workload.key)) return;
    const Candidates candidates = CandidatesOf(workload);
    if (!candidates.empty()) agenda.Add(cluster->nodes(), workload, candidates.urgency());
  }

  std::optional<Decision> StepWorkload() {
    const Agenda::Turn turn = agenda.Pop();
    const std::string& key = turn.workload;
    const cluster::Workload* workload = cluster->FindWorkload(key);
    if (workload == nullptr || in_flight.contains(key)) return std::nullopt;
    Choice choice = Choose(*judge, *workload, CandidatesOf(*workload));
    reservations.Respect(*judge, choice);
    if (choice.decision && agenda.Defer(turn, *choice.decision, cluster->nodes()))
      return std::nullopt;
    if (!choice.decision) agenda.Shelve(turn, *workload, choice.held, cluster->nodes());
    held_by_workload.insert_or_assign(key, std::move(choice.held));
    return std::move(choice.decision);
  }

  void Survey() const {
    for (const ActiveStrategy& active : strategies) active.strategy->Survey(judge->context());
  }

  // One node at a time and one move at a time, since the rehearsal assumed just that.
  std::optional<Decision> StepDrain() {
    Drain& drain = drains.front();
    const std::vector<const cluster::Pod*> pods = PodsToDrain(*cluster, drain);
    std::optional<std::vector<HeldPod>> held;
    if (pods.empty()) {
      held.emplace();
    } else if (!std::exchange(drain.rehearsed, true)) {
      held = Rehearse(*judge, drain, circumstances.focus, tally);
    }
    if (!held) {
      Verdict verdict = JudgeDrained(*judge, drain, circumstances.focus, *pods.front());
      if (auto* decision = std::get_if<Decision>(&verdict)) return std::move(*decision);
      held =
          HoldDrain(*cluster, drain, circumstances.focus, *pods.front(), std::get<Hold>(verdict));
    }
    held_by_drain.insert(held_by_drain.end(), held->begin(), held->end());
    drains.pop_front();
    return std::nullopt;
  }

  const Settings& settings;
  Circumstances& circumstances;
  Tally tally;
  std::vector<ActiveStrategy> strategies;
  cluster::Cluster* cluster = nullptr;
  std::optional<Judge> judge;
  Agenda agenda{settings.limits};
  std::deque<Drain> drains;
  std::set<std::string> in_flight;
  Reservations reservations;
  std::map<std::string, std::vector<HeldPod>> held_by_workload;
  std::vector<HeldPod> held_by_drain;
};

Planner::Planner(const Settings& settings, Circumstances& circumstances)
    : state_(new State{settings, circumstances, Tally(settings.limits)}) {
  for (const Profile& profile : settings.profiles) {
    for (const strategies::StrategyConfig& config : profile.strategies)
      state_->strategies.push_back({&profile, &config, config.make()});
  }
}

Planner::~Planner() = default;

void Planner::Attach(cluster::Cluster& cluster) {
  State& state = *state_;
  state.cluster = &cluster;
  state.judge.emplace(cluster, state.settings, state.circumstances, state.strategies, state.tally);
  state.reservations.Attach(cluster);
  PlaceWaitingPods();
  state.Survey();
}

void Planner::PlaceWaitingPods() {
  cluster::Trial trial(*state_->cluster);
  scheduler::PlaceWaitingPods(state_->judge->scheduler(), trial);
  trial.Keep();
}

void Planner::BeginPass() {
  State& state = *state_;
  state.agenda.Clear();
  state.drains.clear();
  state.held_by_workload.clear();
  state.held_by_drain.clear();
  state.judge->set_detail(Detail::kInWords);
  state.Survey();
  for (const cluster::Workload& workload : state.cluster->workloads()) state.LineUp(workload);
  for (const ActiveStrategy& active : state.strategies) {
    for (const cluster::NodeId node : active.strategy->NodesToEmpty(state.judge->context())) {
      state.drains.push_back({&active, state.cluster->nodes().NameOf(node)});
    }
  }
}

bool Planner::HasWork() const {
  return !state_->agenda.empty() || (!state_->drains.empty() && state_->in_flight.empty());
}

std::optional<Decision> Planner::Step() {
  State& state = *state_;
  return state.agenda.empty() ? state.StepDrain() : state.StepWorkload();
}

void Planner::Record(const Decision& decision) {
  State& state = *state_;
  const cluster::Pod& pod = *decision.pod;
  state.tally.Add(state.cluster->nodes().NameOf(pod.node), pod.record->ns(), 1);
  state.in_flight.insert(pod.workload->key);
  state.agenda.NoteMove(decision, state.cluster->nodes());
  if (decision.replacement == Replacement::kAwaitsNode)
    state.circumstances.replacement_awaits_node = true;
  for (const ActiveStrategy& active : state.strategies)
    active.strategy->Moved(state.judge->context(), pod, decision.likeliest);
}

void Planner::Uncount(const Move& move) { state_->tally.Add(*move.from, move.pod->ns(), -1); }

void Planner::CountOngoing(const cluster::PodRecord& pod) {
  state_->tally.Add(*pod.node_name, pod.ns(), 1);
}

void Planner::Resume(const std::string& workload) {
  state_->in_flight.erase(workload);
  if (const cluster::Workload* found = state_->cluster->FindWorkload(workload))
    state_->LineUp(*found);
}

void Planner::Assume(const Decision& decision) {
  cluster::Trial trial(*state_->cluster);
  state_->judge->Assume(decision, trial);
  trial.Keep();
  // Another pass must follow, whose holds replace those of this one.
  state_->judge->set_detail(Detail::kReasonOnly);
  Resume(decision.pod->workload->key);
}

void Planner::Reserve(cluster::Shared<cluster::PodRecord> pod, const std::string& node) {
  state_->reservations.Add(*state_->cluster, std::move(pod), node);
}

void Planner::Release(const cluster::PodRecord& pod) {
  state_->reservations.Remove(*state_->cluster, pod);
}

std::vector<HeldPod> Planner::Held() const {
  std::vector<HeldPod> held;
  for (const auto& [workload, pods] : state_->held_by_workload)
    held.insert(held.end(), pods.begin(), pods.end());
  held.insert(held.end(), state_->held_by_drain.begin(), state_->held_by_drain.end());
  std::ranges::stable_sort(held, cluster::PodOrder(), &HeldPod::pod);
  const auto repeats = std::ranges::unique(held, {}, &HeldPod::pod);
  held.erase(repeats.begin(), repeats.end());
  return held;
}

Planner::Opinion Planner::OpinionOn(const cluster::Pod& pod) {
  const State& state = *state_;
  std::vector<Claim> claims;
  for (Candidates candidates = state.CandidatesOf(*pod.workload);
       claims.empty() && !candidates.empty();) {
    if (Candidates::Entry entry = candidates.Pop(); entry.pod == &pod)
      claims = std::move(entry.claims);
  }
  for (const ActiveStrategy& active : state.strategies) {
    if (pod.live() && !pod.workload->IsTiedToNodes() && active.strategy->Drains(pod) &&
        std::ranges::count(active.strategy->NodesToEmpty(state.judge->context()), pod.node) > 0) {
      claims.push_back({&active, strategies::Measure::kUnderusedNodes});
    }
  }
  Opinion opinion;
  for (const Claim& claim : claims) {
    if (std::ranges::count(opinion.proposed_by, claim.by->config->name) == 0)
      opinion.proposed_by.push_back(claim.by->config->name);
  }
  if (claims.empty()) return opinion;
  const Roll roll = Roll::Of(*pod.workload, state.circumstances.now);
  opinion.hold = state.judge->Screen(pod, roll, claims);
  if (opinion.hold) return opinion;
  Verdict verdict = state.judge->Weigh(pod, roll, claims);
  if (const auto* decision = std::get_if<Decision>(&verdict)) {
    opinion.move = Describe(*decision, state.cluster->nodes());
  } else {
    opinion.hold = std::get<Hold>(std::move(verdict));
  }
  return opinion;
}

Plan MakePlan(cluster::Cluster& cluster, const Settings& settings, Circumstances circumstances) {
  Planner planner(settings, circumstances);
  planner.Attach(cluster);
  Plan plan;
  size_t moves_before = 0;
  do {
    moves_before = plan.moves.size();
    planner.BeginPass();
    while (planner.HasWork()) {
      const std::optional<Decision> decision = planner.Step();
      if (!decision) continue;
      plan.moves.push_back(Describe(*decision, cluster.nodes()));
      planner.Record(*decision);
      planner.Assume(*decision);
    }
  } while (plan.moves.size() > moves_before);
  plan.held = planner.Held();
  return plan;
}

}  // namespace rebalancer::planner
