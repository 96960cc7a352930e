#include "evaluation/evaluator.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "eligibility/admission.h"
#include "evaluation/spare_nodes.h"
#include "evaluation/steering.h"
#include "evaluation/verdicts.h"
#include "methods/methods.h"
#include "rebalancer/scheduler/waiting_pods.h"
#include "rebalancer/strategies/declared_rules.h"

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

Odds OddsOf(const scheduler::Prediction& prediction, const GainRule& gain_rule,
            const Destinations& destinations) {
  Odds odds;
  const std::vector<LandingVerdict> verdicts = JudgeLandings(gain_rule, prediction);
  for (size_t i = 0; i < verdicts.size(); ++i) {
    const scheduler::Landing& landing = prediction.landings[i];
    const LandingVerdict& verdict = verdicts[i];
    if (verdict.worsens) {
      if (verdict.BreaksHardRule()) odds.broken_rule = verdict.worsens;
      odds.loss += landing.chance;
      odds.worsened = verdict.worsens;
    }
    if (!verdict.gain || !destinations.Accepts(landing.node)) continue;
    odds.gain += landing.chance;
    if (!odds.likeliest_gain || landing.chance > odds.likeliest_gain->chance)
      odds.likeliest_gain = landing;
  }
  // We cannot be sure of the scan order, so under sampling any feasible node is possible.
  if (prediction.sampled && gain_rule.WatchesHardRules()) {
    for (const LandingVerdict& verdict : JudgeNodes(gain_rule, prediction.feasibility.nodes())) {
      if (verdict.BreaksHardRule()) odds.broken_rule = verdict.worsens;
    }
  }
  return odds;
}

bool IsOnlyReadyReplica(const cluster::Pod& pod, const ReplicaCounts& counts) {
  if (!pod.ready || counts.ready == 1) return pod.ready;
  // An operator's other pods may do another job.
  return pod.workload->traits->is_operator &&
         std::ranges::none_of(pod.workload->pods, [&](const cluster::Pod* other) {
           return other != &pod && other->live() && other->ready &&
                  other->spec().images == pod.spec().images;
         });
}

// A pod that serves nothing is cleaned up wherever its replacement goes.
bool NeedsNoLanding(const cluster::Pod& pod, std::span<const EvictionReason> reasons) {
  return reasons.front().measure == Measure::kNone && !pod.ready;
}

void NoteLanding(cluster::NodeId node, std::span<const EvictionReason> reasons,
                 Decision& decision) {
  decision.likeliest = node;
  decision.reason =
      *std::ranges::find(reasons, *decision.gain_rule->Judge(node).gain, &EvictionReason::measure);
}

Hold Endangers(Measure measure, std::string_view when) {
  return {HoldReason::kWouldBreakRule,
          fmt::format("{}it could land against {}", when, Describe(measure)),
          "relax that, or add room where it holds"};
}

}  // namespace

Evaluator::Evaluator(cluster::Cluster& cluster, const Settings& settings,
                     const Circumstances& circumstances,
                     const std::vector<ActiveStrategy>& strategies, const Ledger& ledger)
    : facts_{cluster, settings, circumstances},
      strategies_(strategies),
      ledger_(ledger),
      scheduler_(cluster, settings.scheduler, circumstances.version),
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

strategies::Context Evaluator::context() const {
  return {facts_.cluster, visible_, facts_.circumstances.now, facts_.circumstances.usage};
}

bool Evaluator::IsReplacement(const cluster::Pod& pod) const {
  return pod.replacement || ledger_.IsReplacement(pod.record->uid);
}

std::optional<Hold> Evaluator::CheckCircumstances(const cluster::Pod& pod) const {
  const Circumstances& now = facts_.circumstances;
  if (now.everything_held) return now.everything_held;
  if (auto hold = ledger_.HoldOn(pod)) return hold;
  if (const auto found = now.held_workloads.find(pod.workload->id);
      found != now.held_workloads.end())
    return found->second;
  if (auto hold = CheckScheduler(pod); hold && !Steers()) return hold;
  return pod.live() ? outage_ : std::nullopt;
}

// Its landings have surprised us, which bears only on those that it chooses.
std::optional<Hold> Evaluator::CheckScheduler(const cluster::Pod& pod) const {
  const auto& held = facts_.circumstances.held_schedulers;
  const auto found = held.find(*pod.spec().scheduler_name);
  return found != held.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<Hold> Evaluator::CheckReason(const cluster::Pod& pod, const ReplicaCounts& counts,
                                           const EvictionReason& reason, Method method) const {
  const Protections& protections = reason.by->profile->protections;
  if (auto hold = CheckProtections(facts_, protections, pod, counts)) return hold;
  if (auto hold = CheckOwner(facts_, pod, reason.measure, counts)) return hold;
  if (reason.measure != Measure::kNone && IsOnlyReadyReplica(pod, counts) &&
      protections.min_replicas != 1 && !StartsReplacementFirst(method) &&
      !ConsentsToEviction(*pod.record)) {
    return Hold{HoldReason::kLastReadyReplica, "it is the only Ready replica",
                pod.workload->Deployment(facts_.cluster.store()) != nullptr
                    ? "set rebalancer.startFirst, or minReplicas: 1"
                    : "set minReplicas: 1"};
  }
  return std::nullopt;
}

std::optional<Hold> Evaluator::Screen(const cluster::Pod& pod, const ReplicaCounts& counts,
                                      std::vector<EvictionReason>& reasons) const {
  const Method method = MethodFor(facts_, pod);
  std::optional<Hold> first_hold;
  std::erase_if(reasons, [&](const EvictionReason& reason) {
    std::optional<Hold> hold = CheckReason(pod, counts, reason, method);
    if (!first_hold) first_hold = hold;
    return hold.has_value();
  });
  // A back-off says more than the Pending replica that caused it.
  if (reasons.empty() && first_hold->reason != HoldReason::kReplicasOnTheirWay) return first_hold;
  if (auto hold = CheckCircumstances(pod)) return hold;
  if (reasons.empty()) return first_hold;
  if (const auto check = DefinitionOf(method).check) {
    if (auto hold = check(facts_, pod)) return hold;
  }
  // A spent budget is reported only for a move that is worth waiting for.
  if (auto hold = CheckBudgets(facts_, pod, method).hold;
      hold && hold->reason != HoldReason::kBudgetSpent)
    return hold;
  return ledger_.CheckLimits(facts_.cluster.nodes().NameOf(pod.node), pod.record->ns());
}

GainRule Evaluator::GainRuleFor(const cluster::Pod& pod, const cluster::PodSpec& spec,
                                std::span<const EvictionReason> reasons) const {
  cluster::Trial trial(scheduler_.cluster());
  cluster::PodState lifted = pod.state();
  lifted.presence = cluster::Presence::kGone;
  lifted.admitted = &spec;
  trial.SetState(pod, lifted);
  std::vector<strategies::PlacementCost> costs;
  strategies::AddDeclaredCosts(facts_.cluster, pod, costs);
  for (const ActiveStrategy& active : strategies_) {
    if (active.config->scope.Covers(*pod.record->identity))
      active.strategy->AddCosts(context(), pod, costs);
  }
  std::vector<Measure> sought;
  for (const EvictionReason& reason : reasons) sought.push_back(reason.measure);
  if (!reasons.front().by->config->packs()) {
    for (const ActiveStrategy& active : strategies_) {
      if (const auto& options = active.config->consolidation)
        DeferToConsolidation(facts_.cluster, *options, pod, costs);
    }
    return {std::move(costs), pod.node, sought};
  }
  // The caller keeps duplicates within an even share, and a Pending pod matters more than load.
  std::erase_if(costs, [&](const strategies::PlacementCost& cost) {
    return cost.counts_duplicates || cost.measure == Measure::kUnderusedNodes ||
           (cost.measure == Measure::kOverusedNodes && sought.front() == Measure::kPendingPods);
  });
  costs.push_back(strategies::SharedDomains(Measure::kZoneSharing, pod,
                                            facts_.cluster.nodes().TopologyOf(cluster::kZoneKey)));
  return {std::move(costs), pod.node, sought, Standard::kNoHarm};
}

const Destinations& Evaluator::DestinationsFor(const EvictionReason& reason,
                                               WarmingUp warming_up) const {
  if (std::exchange(destinations_time_, facts_.circumstances.now) != facts_.circumstances.now)
    destinations_.clear();
  return destinations_
      .try_emplace({reason.by->profile, warming_up}, facts_, *reason.by->profile, warming_up)
      .first->second;
}

scheduler::Victim Evaluator::TimingOf(const Decision& decision) const {
  return StartsReplacementFirst(decision.method)
             ? scheduler::Victim::kReleased
             : scheduler::TimingOfEviction(*decision.pod, facts_.settings.grace_period_seconds);
}

std::optional<Hold> Evaluator::CheckQuotas(const Decision& decision) const {
  const scheduler::Victim timing = TimingOf(decision);
  const cluster::Store& store = facts_.cluster.store();
  const auto refusal = [&](Overlap overlap) {
    return QuotaRefusal(store, *decision.pod, *decision.spec, overlap);
  };
  const auto why = refusal(timing == scheduler::Victim::kGone ? Overlap::kVictimHasGone
                                                              : Overlap::kVictimStillCounts);
  if (!why) return std::nullopt;
  // Once the victim has gone, its ReplicaSet has backed off, and tries again only much later.
  Hold hold = {
      timing == scheduler::Victim::kReleased ? HoldReason::kCannotStartFirst
                                             : HoldReason::kWouldStayPending,
      fmt::format("its replacement would be refused{}: {}",
                  refusal(Overlap::kVictimHasGone) ? "" : " while this pod is there", *why),
      "make the quota admit one more such pod"};
  hold.by_quota = true;
  return hold;
}

// Fills in the decision for a replacement of the given spec.
std::optional<Hold> Evaluator::Predict(const scheduler::Incoming& incoming,
                                       std::span<const EvictionReason> reasons,
                                       Decision& decision) const {
  const cluster::Pod& pod = *incoming.pod;
  const bool needs_no_landing = NeedsNoLanding(pod, reasons);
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

  if (forecast.likely.landings.empty() && !StartsReplacementFirst(decision.method) &&
      !facts_.circumstances.replacement_awaits_node && !ledger_.ReplacementAwaitsNode()) {
    const auto may_wait = std::ranges::find_if(reasons, [](const EvictionReason& reason) {
      return reason.by->config->allow_pending &&
             TierOf(reason.measure) == strategies::Tier::kHardRules;
    });
    if (may_wait != reasons.end()) {
      decision.reason = *may_wait;
      decision.replacement = Replacement::kAwaitsNode;
      decision.confidence = 0;
      return std::nullopt;
    }
  }

  const GainRule& gain_rule = *decision.gain_rule;
  const Destinations& destinations =
      DestinationsFor(reasons.front(), IsBalancing(reasons.front().measure) ? WarmingUp::kAvoided
                                                                            : WarmingUp::kAccepted);
  const double needed = facts_.settings.min_confidence - kRounding;
  const Odds odds = OddsOf(forecast.likely, gain_rule, destinations);
  if (!odds.likeliest_gain || odds.gain < needed)
    return Diagnose({scheduler_, incoming, forecast, gain_rule, destinations, odds.gain}, detail_);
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
    const Odds other = OddsOf(*forecast.unlikely, gain_rule, destinations);
    if (other.broken_rule || 1 - other.loss < needed)
      return Endangers(other.broken_rule ? *other.broken_rule : *other.worsened, kWhen);
  }

  decision.replacement = Replacement::kPredicted;
  decision.confidence = std::min(decision.confidence, odds.gain > 1 - kRounding ? 1 : odds.gain);
  NoteLanding(odds.likeliest_gain->node, reasons, decision);
  decision.forecast = std::move(forecast);
  return std::nullopt;
}

std::optional<Verdict> Evaluator::Aim(std::span<const cluster::PodSpec* const> specs,
                                      std::span<const EvictionReason> reasons,
                                      cluster::NodeSet among, Decision decision) const {
  constexpr auto kFilter = scheduler::Phases::kFilter;
  const cluster::Pod& pod = *decision.pod;
  decision.steer = SteerFor(facts_.cluster, pod);
  if (!decision.steer) return std::nullopt;
  const Destinations& destinations = DestinationsFor(reasons.front(), WarmingUp::kAvoided);
  const bool packs = reasons.front().by->config->packs();
  for (const cluster::PodSpec* spec : specs) {
    const scheduler::Incoming incoming = {&pod, spec, pod.identity};
    if (scheduler_.WhyUnpredictable(incoming, kFilter)) return std::nullopt;
    scheduler::Forecast& forecast = decision.forecast.emplace(
        ForecastReplacement(scheduler_, incoming, TimingOf(decision), kFilter));
    if (forecast.preempts || !forecast.likely.fits()) return std::nullopt;
    forecast.likely.sampled = scheduler_.SamplesNodesFor(*spec);
    const GainRule& gain_rule = decision.gain_rule.emplace(GainRuleFor(pod, *spec, reasons));
    cluster::NodeSet wanted = forecast.likely.feasibility.nodes();
    if (packs) (wanted &= among).Remove(pod.node);
    const cluster::NodeSet gains = gain_rule.GainsAmong(std::move(wanted));
    if (gains.empty())
      return DiagnoseNoBetterNode({scheduler_, incoming, forecast, gain_rule, destinations},
                                  detail_);
    among &= gains;
    if (forecast.unlikely) among &= forecast.unlikely->feasibility.nodes();
    if (among.empty()) return std::nullopt;
    if (auto hold = RuleOutTargets(facts_.cluster.nodes(), *spec, destinations,
                                   hazards_.For(pod, *spec), among))
      return *std::move(hold);
  }
  decision.replacement = Replacement::kPredicted;
  if (packs) {
    decision.places = std::move(among);
    return decision;
  }
  decision.targets = RankTargets(scheduler_, decision, among);
  NoteLanding(decision.targets.front(), reasons, decision);
  return decision;
}

Hold Evaluator::WhyNotSteered(const cluster::Pod& pod) const {
  if (auto why =
          scheduler_.WhyUnpredictable(scheduler::Incoming::Like(pod), scheduler::Phases::kFilter))
    return {HoldReason::kCannotTell, std::move(why->what), std::move(why->remedy)};
  if (!SteerFor(facts_.cluster, pod))
    return {HoldReason::kCannotTell,
            "its replacement cannot be told by its name, so it cannot be steered",
            "move it by hand"};
  return {HoldReason::kWouldStayPending, "no other node can take it", "add room"};
}

std::optional<Hold> Evaluator::CheckReplacement(const ReplicaCounts& counts,
                                                std::span<const EvictionReason> reasons,
                                                const cluster::NodeSet& among,
                                                Decision& decision) const {
  const cluster::Pod& pod = *decision.pod;
  // Webhooks may have changed since the victim was made; the newest sibling shows how.
  const cluster::PodSpec& recent =
      pod.workload->IsReplicated() ? counts.newest->spec() : pod.spec();
  auto admitted = Admit(facts_.cluster, pod, recent);
  if (auto* hold = std::get_if<Hold>(&admitted)) return std::move(*hold);
  decision.spec = std::get<const cluster::PodSpec*>(admitted);
  if (auto hold = CheckClaimedData(facts_.cluster, pod)) return hold;
  if (!NeedsNoLanding(pod, reasons)) {
    if (auto hold = CheckGates(pod)) return hold;
    if (auto hold = CheckQuotas(decision)) return hold;
  }

  // The move must hold for each. The last is the likeliest, so its landing is the one that stands.
  std::vector specs = {&pod.spec(), &recent, decision.spec};
  specs.erase(std::ranges::unique(specs).begin(), specs.end());
  std::optional<Hold> unsteerable;
  const bool packs = reasons.front().by->config->packs();
  if (packs || (Steers() && !NeedsNoLanding(pod, reasons))) {
    if (std::optional<Verdict> aimed = Aim(specs, reasons, among, decision)) {
      if (auto* steered = std::get_if<Decision>(&*aimed)) {
        decision = std::move(*steered);
        return std::nullopt;
      }
      unsteerable = std::get<Hold>(*std::move(aimed));
      if (unsteerable->reason == HoldReason::kNoGain) return unsteerable;
    }
  }
  if (packs) return unsteerable ? *unsteerable : WhyNotSteered(pod);
  // The scheduler may still choose a node that we would not.
  if (auto hold = CheckScheduler(pod)) return unsteerable.value_or(*hold);
  for (const cluster::PodSpec* spec : specs) {
    if (spec == specs.front() || spec != &recent)
      decision.gain_rule = GainRuleFor(pod, *spec, reasons);
    decision.forecast.reset();
    if (auto hold = Predict({&pod, spec, pod.identity}, reasons, decision))
      return unsteerable.value_or(*hold);
  }
  return std::nullopt;
}

Verdict Evaluator::Place(const cluster::Pod& pod, const ReplicaCounts& counts,
                         std::span<const EvictionReason> reasons,
                         const cluster::NodeSet& among) const {
  Decision decision = {.pod = &pod, .reason = reasons.front(), .method = MethodFor(facts_, pod)};
  if (pod.live() && pod.workload->HasOwner()) {
    if (auto hold = CheckReplacement(counts, reasons, among, decision)) return *std::move(hold);
  }
  return decision;
}

Verdict Evaluator::Evaluate(const cluster::Pod& pod, const ReplicaCounts& counts,
                            std::span<const EvictionReason> reasons,
                            const cluster::NodeSet* among) const {
  Verdict verdict =
      Place(pod, counts, reasons, among != nullptr ? *among : facts_.cluster.nodes().all());
  auto* decision = std::get_if<Decision>(&verdict);
  if (decision == nullptr) return verdict;
  BudgetVerdict budget = CheckBudgets(facts_, pod, decision->method);
  if (budget.hold) return *std::move(budget.hold);
  decision->allowance = std::move(budget.allowance);
  return verdict;
}

void Evaluator::Assume(const Decision& decision, cluster::Trial& trial) const {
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
