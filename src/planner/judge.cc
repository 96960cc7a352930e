#include "judge.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "admission.h"
#include "rebalancer/scheduler/waiting_pods.h"
#include "rebalancer/strategies/declared_rules.h"
#include "weighings.h"

namespace rebalancer::planner {
namespace {

using strategies::Measure;

// Chances are sums of fractions, so 19 of 20 may fall just short of 0.95.
constexpr double kRounding = 1e-9;

struct Odds {
  double gain = 0;
  double loss = 0;
  std::optional<scheduler::Landing> likeliest_gain;
  std::optional<Measure> worsened;
  std::optional<Measure> broken_rule;
};

Odds OddsOf(const scheduler::Prediction& prediction, const Scales& scales,
            const Destinations& destinations) {
  Odds odds;
  const std::vector<Weighing> weighings = WeighLandings(scales, prediction);
  for (size_t i = 0; i < weighings.size(); ++i) {
    const scheduler::Landing& landing = prediction.landings[i];
    const Weighing& weighing = weighings[i];
    if (weighing.worsens) {
      if (weighing.BreaksHardRule()) odds.broken_rule = weighing.worsens;
      odds.loss += landing.chance;
      odds.worsened = weighing.worsens;
    }
    if (!weighing.gain || !destinations.Accepts(landing.node)) continue;
    odds.gain += landing.chance;
    if (!odds.likeliest_gain || landing.chance > odds.likeliest_gain->chance)
      odds.likeliest_gain = landing;
  }
  // We cannot be sure of the scan order, so under sampling any feasible node is possible.
  if (prediction.sampled && scales.WatchesHardRules()) {
    for (const Weighing& weighing : WeighNodes(scales, prediction.feasibility.nodes())) {
      if (weighing.BreaksHardRule()) odds.broken_rule = weighing.worsens;
    }
  }
  return odds;
}

bool IsOnlyReadyReplica(const cluster::Pod& pod, const Roll& roll) {
  if (!pod.ready || roll.ready == 1) return pod.ready;
  // An operator's other pods may do another job.
  return pod.workload->kind == cluster::OwnerKind::kOther &&
         std::ranges::none_of(pod.workload->pods, [&](const cluster::Pod* other) {
           return other != &pod && other->live() && other->ready &&
                  other->spec().images == pod.spec().images;
         });
}

// A pod that serves nothing is cleaned up wherever its replacement goes.
bool NeedsNoLanding(const cluster::Pod& pod, std::span<const Claim> claims) {
  return claims.front().measure == Measure::kNone && !pod.ready;
}

Hold Endangers(Measure measure, std::string_view when) {
  return {HoldReason::kWouldBreakRule,
          fmt::format("{}it could land against {}", when, Describe(measure)),
          "relax that, or add room where it holds"};
}

}  // namespace

Judge::Judge(cluster::Cluster& cluster, const Settings& settings,
             const Circumstances& circumstances, const std::vector<ActiveStrategy>& strategies,
             const Tally& tally)
    : facts_{cluster, settings, circumstances},
      strategies_(strategies),
      tally_(tally),
      scheduler_(cluster, settings.scheduler, circumstances.release),
      hazards_(cluster),
      visible_(cluster.nodes().Matching(settings.node_selector)) {
  const cluster::NodeIndex& nodes = cluster.nodes();
  size_t unready = 0;
  for (cluster::NodeId node = 0; node < nodes.size(); ++node) {
    if (nodes[node].ready) continue;
    visible_.Remove(node);
    ++unready;
  }
  if (unready >= 2 &&
      static_cast<double>(unready) > settings.max_unready_node_share * nodes.size()) {
    outage_ = {HoldReason::kClusterUnhealthy,
               fmt::format("{} of {} nodes are not Ready", unready, nodes.size()),
               "bring them back, or remove them"};
  }
}

strategies::Context Judge::context() const {
  return {facts_.cluster, visible_, facts_.circumstances.now, facts_.circumstances.usage};
}

bool Judge::IsReplacement(const cluster::Pod& pod) const {
  return pod.replacement || facts_.circumstances.replacements.contains(pod.record->uid);
}

std::optional<Hold> Judge::CheckCircumstances(const cluster::Pod& pod) const {
  const Circumstances& now = facts_.circumstances;
  if (now.everything_held) return now.everything_held;
  for (const auto& [holds, key] : {std::tie(now.held_pods, pod.record->uid),
                                   std::tie(now.held_workloads, std::as_const(pod.workload->key)),
                                   std::tie(now.held_schedulers, *pod.spec().scheduler_name)}) {
    if (const auto found = holds.find(key); found != holds.end()) return found->second;
  }
  return pod.live() ? outage_ : std::nullopt;
}

std::optional<Hold> Judge::CheckClaim(const cluster::Pod& pod, const Roll& roll, const Claim& claim,
                                      Method method) const {
  const Protections& protections = claim.by->profile->protections;
  if (auto hold = CheckProtections(facts_, protections, pod, roll)) return hold;
  if (auto hold = CheckOwner(facts_, pod, claim.measure, roll)) return hold;
  if (claim.measure != Measure::kNone && IsOnlyReadyReplica(pod, roll) &&
      protections.min_replicas != 1 && method == Method::kEvict &&
      !ConsentsToEviction(*pod.record)) {
    return Hold{HoldReason::kLastReadyReplica, "it is the only Ready replica",
                pod.workload->Deployment(facts_.cluster.store()) != nullptr
                    ? "set rebalancer.startFirst, or minReplicas: 1"
                    : "set minReplicas: 1"};
  }
  return std::nullopt;
}

std::optional<Hold> Judge::Screen(const cluster::Pod& pod, const Roll& roll,
                                  std::vector<Claim>& claims) const {
  const Method method = MethodFor(facts_, pod);
  std::optional<Hold> first_hold;
  std::erase_if(claims, [&](const Claim& claim) {
    std::optional<Hold> hold = CheckClaim(pod, roll, claim, method);
    if (!first_hold) first_hold = hold;
    return hold.has_value();
  });
  // A back-off says more than the Pending replica that caused it.
  if (claims.empty() && first_hold->reason != HoldReason::kReplicasOnTheirWay) return first_hold;
  if (auto hold = CheckCircumstances(pod)) return hold;
  if (claims.empty()) return first_hold;
  if (method == Method::kStartFirst) {
    if (auto hold = CheckStartFirst(facts_, pod)) return hold;
  }
  // A spent budget is reported only for a move that is worth waiting for.
  if (auto hold = CheckBudgets(facts_, pod, method).hold;
      hold && hold->reason != HoldReason::kBudgetSpent)
    return hold;
  return tally_.Check(facts_.cluster.nodes().NameOf(pod.node), pod.record->ns());
}

Scales Judge::ScalesFor(const cluster::Pod& pod, const cluster::PodSpec& spec,
                        std::span<const Claim> claims) const {
  cluster::Trial trial(scheduler_.cluster());
  cluster::PodState lifted = pod.state();
  lifted.presence = cluster::Presence::kGone;
  lifted.admitted = &spec;
  trial.SetState(pod, lifted);
  std::vector<strategies::Gauge> gauges;
  strategies::AddDeclaredGauges(facts_.cluster, pod, gauges);
  for (const ActiveStrategy& active : strategies_) {
    if (active.config->scope.Covers(*pod.record->identity))
      active.strategy->AddGauges(context(), pod, gauges);
  }
  std::vector<Measure> sought;
  for (const Claim& claim : claims) sought.push_back(claim.measure);
  return {std::move(gauges), pod.node, sought};
}

const Destinations& Judge::DestinationsFor(const Claim& claim) const {
  if (std::exchange(destinations_time_, facts_.circumstances.now) != facts_.circumstances.now)
    destinations_.clear();
  return destinations_.try_emplace({claim.by->profile, IsBalancing(claim.measure)}, facts_, claim)
      .first->second;
}

scheduler::Victim Judge::TimingOf(const Decision& decision) const {
  return decision.method == Method::kStartFirst
             ? scheduler::Victim::kReleased
             : scheduler::TimingOfEviction(*decision.pod, facts_.settings.grace_period_seconds);
}

std::optional<Hold> Judge::CheckQuotas(const Decision& decision) const {
  const scheduler::Victim timing = TimingOf(decision);
  const cluster::Store& store = facts_.cluster.store();
  const auto refusal = [&](Overlap overlap) {
    return QuotaRefusal(store, *decision.pod, *decision.spec, overlap);
  };
  const auto why = refusal(timing == scheduler::Victim::kGone ? Overlap::kVictimHasGone
                                                              : Overlap::kVictimStillCounts);
  if (!why) return std::nullopt;
  // Once the victim has gone, its ReplicaSet has backed off, and tries again only much later.
  return Hold{timing == scheduler::Victim::kReleased ? HoldReason::kCannotStartFirst
                                                     : HoldReason::kWouldStayPending,
              fmt::format("its replacement would be refused{}: {}",
                          refusal(Overlap::kVictimHasGone) ? "" : " while this pod is there", *why),
              "make the quota admit one more such pod"};
}

// Fills in the decision for a replacement of the given spec.
std::optional<Hold> Judge::Predict(const scheduler::Incoming& incoming,
                                   std::span<const Claim> claims, Decision& decision) const {
  const cluster::Pod& pod = *incoming.pod;
  const bool needs_no_landing = NeedsNoLanding(pod, claims);
  decision.replacement = Replacement::kUnpredicted;
  if (auto why = scheduler_.WhyUnpredictable(incoming)) {
    if (needs_no_landing) return std::nullopt;
    return Hold{HoldReason::kCannotTell, std::move(why->what), std::move(why->remedy)};
  }
  scheduler::Forecast forecast = ForecastReplacement(scheduler_, incoming, TimingOf(decision));
  if (forecast.preempts)
    return Hold{HoldReason::kWouldPreempt, "its replacement would push out a pod of lower priority",
                "add room"};
  if (needs_no_landing) return std::nullopt;

  if (forecast.likely.landings.empty() && decision.method == Method::kEvict &&
      !facts_.circumstances.replacement_awaits_node) {
    const auto may_wait = std::ranges::find_if(claims, [](const Claim& claim) {
      return claim.by->config->allow_pending &&
             TierOf(claim.measure) == strategies::Tier::kHardRules;
    });
    if (may_wait != claims.end()) {
      decision.claim = *may_wait;
      decision.replacement = Replacement::kAwaitsNode;
      decision.confidence = 0;
      return std::nullopt;
    }
  }

  const Scales& scales = *decision.scales;
  const Destinations& destinations = DestinationsFor(claims.front());
  const double needed = facts_.settings.min_confidence - kRounding;
  const Odds odds = OddsOf(forecast.likely, scales, destinations);
  if (!odds.likeliest_gain || odds.gain < needed)
    return Diagnose({scheduler_, incoming, forecast, scales, destinations, odds.gain}, detail_);
  if (odds.broken_rule) return Endangers(*odds.broken_rule, "");
  const std::vector<StartHazard> hazards = hazards_.For(pod, *incoming.spec);
  const cluster::NodeIndex& nodes = facts_.cluster.nodes();
  if (auto hold = CheckLandings(hazards, forecast.likely, decision.method, nodes)) return hold;
  if (forecast.unlikely) {
    constexpr std::string_view kWhen = "if the timing differs, ";
    if (forecast.unlikely->landings.empty()) {
      return Hold{HoldReason::kWouldStayPending,
                  fmt::format("{}its replacement would stay Pending", kWhen), "add room"};
    }
    if (auto hold = CheckLandings(hazards, *forecast.unlikely, decision.method, nodes)) return hold;
    const Odds other = OddsOf(*forecast.unlikely, scales, destinations);
    if (other.broken_rule || 1 - other.loss < needed)
      return Endangers(other.broken_rule ? *other.broken_rule : *other.worsened, kWhen);
  }

  decision.replacement = Replacement::kPredicted;
  decision.confidence = std::min(decision.confidence, odds.gain > 1 - kRounding ? 1 : odds.gain);
  decision.likeliest = odds.likeliest_gain->node;
  decision.claim =
      *std::ranges::find(claims, *scales.Weigh(decision.likeliest).gain, &Claim::measure);
  decision.forecast = std::move(forecast);
  return std::nullopt;
}

std::optional<Hold> Judge::CheckReplacement(const Roll& roll, std::span<const Claim> claims,
                                            Decision& decision) const {
  const cluster::Pod& pod = *decision.pod;
  // Webhooks may have changed since the victim was made; the newest sibling shows how.
  const cluster::PodSpec& recent = pod.workload->IsReplicated() ? roll.newest->spec() : pod.spec();
  auto admitted = Admit(facts_.cluster, pod, recent);
  if (auto* hold = std::get_if<Hold>(&admitted)) return std::move(*hold);
  decision.spec = std::get<const cluster::PodSpec*>(admitted);
  if (auto hold = CheckClaimedData(facts_.cluster, pod)) return hold;
  if (!NeedsNoLanding(pod, claims)) {
    if (auto hold = CheckGates(pod)) return hold;
    if (auto hold = CheckQuotas(decision)) return hold;
  }

  // The move must hold for each. The last is the likeliest, so its landing is the one that stands.
  const cluster::PodSpec* previous = nullptr;
  for (const cluster::PodSpec* spec : {&pod.spec(), &recent, decision.spec}) {
    if (spec == previous) continue;
    if (previous == nullptr || spec != &recent) decision.scales = ScalesFor(pod, *spec, claims);
    previous = spec;
    decision.forecast.reset();
    if (auto hold = Predict({&pod, spec, pod.identity}, claims, decision)) return hold;
  }
  return std::nullopt;
}

Verdict Judge::Weigh(const cluster::Pod& pod, const Roll& roll,
                     std::span<const Claim> claims) const {
  Decision decision = {.pod = &pod, .claim = claims.front(), .method = MethodFor(facts_, pod)};
  if (pod.live() && pod.workload->kind != cluster::OwnerKind::kNone) {
    if (auto hold = CheckReplacement(roll, claims, decision)) return *std::move(hold);
  }
  BudgetVerdict budget = CheckBudgets(facts_, pod, decision.method);
  if (budget.hold) return *std::move(budget.hold);
  decision.allowance = std::move(budget.allowance);
  return decision;
}

void Judge::Assume(const Decision& decision, cluster::Trial& trial) const {
  const cluster::Pod& pod = *decision.pod;
  const cluster::NodeId origin = pod.node;
  cluster::PodState next = {.node = origin,
                            .presence = cluster::Presence::kLive,
                            .ready = true,
                            .replacement = true,
                            .identity = pod.identity,
                            .admitted = decision.spec};
  if (decision.replacement == Replacement::kPredicted) {
    if (decision.forecast->timing == scheduler::Victim::kGone)
      Depart(scheduler_, pod, scheduler::Victim::kGone, trial);
    next.node = decision.likeliest;
  } else if (decision.replacement != Replacement::kUnpredicted) {
    next.presence = cluster::Presence::kGone;
  }
  trial.SetState(pod, next);
  PlaceWaitingPods(scheduler_, trial, origin);
}

}  // namespace rebalancer::planner
