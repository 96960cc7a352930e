#include "rebalancer/planner/planner.h"

#include <algorithm>
#include <deque>
#include <limits>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "candidates.h"
#include "choice.h"
#include "drain.h"
#include "judge.h"
#include "rebalancer/scheduler/waiting_pods.h"
#include "tally.h"

namespace rebalancer::planner {
namespace {

// A workload's place in the queue; the smallest goes first.
struct Turn {
  strategies::Tier tier;
  int32_t standing;
  int64_t patience;  // The negative of its urgency.
  std::string workload;
  int32_t deferrals = 0;

  auto operator<=>(const Turn&) const = default;
};

// A pod that spreads only by zone goes to the emptiest node there, even one that has a sibling.
bool MayMakeADuplicate(const Decision& decision, const cluster::NodeIndex& nodes) {
  constexpr double kNegligible = 0.05;
  const strategies::Measure measure = decision.claim.measure;
  if (!decision.forecast || !IsBalancing(measure) || TierOf(measure) > strategies::Tier::kZones)
    return false;
  const cluster::Census& replicas = decision.pod->workload->census;
  const int usable =
      nodes.DomainsOf(nodes.ByNode(), nodes.UsableBy(*decision.pod->spec().node_rules)).count;
  const int32_t share =
      cluster::EvenShare(replicas.Total(cluster::Counting::kLive), std::max(usable, 1));
  const std::vector<scheduler::Landing>& landings = decision.forecast->likely.landings;
  double chance = 0;
  for (const auto& [node, pods] : replicas.entries()) {
    const auto landing = std::ranges::lower_bound(landings, node, {}, &scheduler::Landing::node);
    if (pods.live >= share && landing != landings.end() && landing->node == node)
      chance += landing->chance;
  }
  return chance > kNegligible;
}

struct Reservation {
  cluster::Shared<cluster::PodRecord> record;
  std::string node;
  const cluster::Pod* stand_in = nullptr;
};

}  // namespace

struct Planner::State {
  Candidates CandidatesOf(const cluster::Workload& workload) const {
    return {*judge, strategies, circumstances.focus, workload};
  }

  int32_t StandingOf(const cluster::Workload& workload, strategies::Tier tier) const {
    using enum strategies::Tier;
    // Strictly by urgency: under a limit, the oldest pods go first.
    if (tier == kCleanUp) return 0;
    // Taking turns shares scarce room, and the limits, among the workloads.
    const auto made = moves_made.find(workload.key);
    if (tier != kZones) return made == moves_made.end() ? 0 : made->second;
    // First those that one zone would take down. Then the largest: the scheduler hardly tells four
    // replicas in a zone from three, so their last moves succeed only while that zone is emptier.
    const cluster::Topology& zones = cluster->nodes().TopologyOf(cluster::kZoneKey);
    const bool in_one_zone =
        workload.census.By(zones, cluster::Counting::kLive).occupied().size() == 1;
    return in_one_zone ? std::numeric_limits<int32_t>::min()
                       : -workload.census.Total(cluster::Counting::kLive);
  }

  void LineUp(const cluster::Workload& workload) {
    if (in_flight.contains(workload.key)) return;
    const Candidates candidates = CandidatesOf(workload);
    if (candidates.empty()) return;
    const auto [tier, amount] = candidates.urgency();
    agenda.insert({tier, StandingOf(workload, tier), -amount, workload.key});
  }

  // The scheduler knows nothing of the room that we keep. So the move must hold without the
  // stand-ins too, which is how it will really be placed, and must not take their room.
  void RespectReservations(Choice& choice) const {
    const Decision& reserved = *choice.decision;
    if (!reserved.forecast) return;
    cluster::Trial trial(*cluster);
    for (const Reservation& reservation : reservations) {
      if (reservation.stand_in != nullptr)
        trial.SetPresence(*reservation.stand_in, cluster::Presence::kGone);
    }
    Verdict verdict = judge->Weigh(
        *reserved.pod, Roll::Of(*reserved.pod->workload, circumstances.now), {&reserved.claim, 1});
    Decision* real = std::get_if<Decision>(&verdict);
    const auto leaves_room = [&](const scheduler::Landing& landing) {
      return reserved.forecast->likely.feasibility.nodes().Contains(landing.node);
    };
    if (real != nullptr && real->forecast &&
        std::ranges::all_of(real->forecast->likely.landings, leaves_room)) {
      choice.decision = std::move(*real);
      return;
    }
    const Hold wait = {HoldReason::kReplicasOnTheirWay,
                       "another workload's replacement must land first", "wait"};
    choice = {.held = {HoldPod(*reserved.pod, reserved.claim, std::make_shared<const Hold>(wait))}};
  }

  void RecallDeferred() {
    for (Turn& turn : std::exchange(deferred, {})) {
      ++turn.deferrals;
      agenda.insert(std::move(turn));
    }
  }

  std::optional<Decision> StepWorkload() {
    Turn turn = std::move(agenda.extract(agenda.begin()).value());
    const std::string key = turn.workload;
    const cluster::Workload* workload = cluster->FindWorkload(key);
    if (workload == nullptr || in_flight.contains(key)) return std::nullopt;
    Choice choice = Choose(*judge, *workload, CandidatesOf(*workload));
    if (choice.decision && !reservations.empty()) RespectReservations(choice);
    // Other moves change which node is emptiest, so such a move waits for a cleaner chance.
    constexpr int32_t kMostDeferrals = 30;
    if (choice.decision && turn.deferrals < kMostDeferrals && !agenda.empty() &&
        MayMakeADuplicate(*choice.decision, cluster->nodes())) {
      deferred.push_back(std::move(turn));
      return std::nullopt;
    }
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

  void Occupy(Reservation& reservation) const {
    const cluster::NodeId node = cluster->nodes().Find(reservation.node);
    reservation.stand_in = nullptr;
    if (node == cluster::kNoNode) return;
    // Not bound, so that no strategy proposes it.
    cluster::PodRecord record = *reservation.record;
    record.bound = false;
    const cluster::Pod& pod = cluster->AddPod(cluster::Shared(std::move(record)));
    cluster->SetState(
        pod, {.node = node, .presence = cluster::Presence::kLive, .identity = pod.identity});
    reservation.stand_in = &pod;
  }

  const Settings& settings;
  Circumstances& circumstances;
  Tally tally;
  std::vector<ActiveStrategy> strategies;
  cluster::Cluster* cluster = nullptr;
  std::optional<Judge> judge;
  std::set<Turn> agenda;
  std::vector<Turn> deferred;  // Until the next move, or until nothing else is left.
  std::deque<Drain> drains;
  std::set<std::string> in_flight;
  std::map<std::string, int32_t> moves_made;
  std::vector<Reservation> reservations;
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
  for (Reservation& reservation : state.reservations) state.Occupy(reservation);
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
  state.agenda.clear();
  state.deferred.clear();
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
  if (state.agenda.empty()) return state.StepDrain();
  std::optional<Decision> decision = state.StepWorkload();
  if (decision || state.agenda.empty()) state.RecallDeferred();
  return decision;
}

void Planner::Record(const Decision& decision) {
  State& state = *state_;
  const cluster::Pod& pod = *decision.pod;
  state.tally.Add(state.cluster->nodes().NameOf(pod.node), pod.record->ns(), 1);
  state.in_flight.insert(pod.workload->key);
  ++state.moves_made[pod.workload->key];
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
  state_->Occupy(state_->reservations.emplace_back(Reservation{std::move(pod), node}));
}

void Planner::Release(const cluster::PodRecord& pod) {
  std::erase_if(state_->reservations, [&](const Reservation& reservation) {
    if (reservation.record->uid != pod.uid) return false;
    if (const cluster::Pod* stand_in = reservation.stand_in)
      state_->cluster->SetState(*stand_in, {.identity = stand_in->identity});
    return true;
  });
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
