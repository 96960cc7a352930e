#include "evaluation/diagnosis.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "evaluation/verdicts.h"

namespace rebalancer::planner {
namespace {

using cluster::NodeId;
using cluster::NodeSet;
using scheduler::Rejection;

NodeId FirstOf(const NodeSet& nodes) {
  NodeId first = cluster::kNoNode;
  nodes.ForEach([&](NodeId node) { first = std::min(first, node); });
  return first;
}

// Names a set of nodes by their one zone, where they have one in a cluster of several.
std::optional<std::string> ZoneOfAll(const cluster::NodeIndex& nodes, const NodeSet& set) {
  const cluster::Topology& zones = nodes.TopologyOf(cluster::kZoneKey);
  const cluster::DomainId zone = zones.domain_of[FirstOf(set)];
  bool same = zone != cluster::kNoDomain && zones.size() > 2;
  set.ForEach([&](NodeId node) { same = same && zones.domain_of[node] == zone; });
  return same ? std::optional(zones.names[zone]) : std::nullopt;
}

std::string_view RemedyFor(Rejection reason) {
  switch (reason) {
    case Rejection::kCordoned:
      return "uncordon a node";
    case Rejection::kTaint:
      return "lift or tolerate the taint";
    case Rejection::kNodeAffinity:
      return "add a node that it selects";
    case Rejection::kVolumeAffinity:
    case Rejection::kVolumeZone:
      return "move its volume";
    case Rejection::kClaimInUse:
    case Rejection::kClaimUnusable:
      return "check its claim";
    case Rejection::kNodeFeature:
      return "upgrade the nodes, or turn the feature on there";
    case Rejection::kSpreadKeyMissing:
      return "label the nodes";
    default:
      return "add a node, or relax the rule";
  }
}

// Why none of `wanted` passes the filters. The last filter to reject any tells most: those nodes
// came closest.
Hold WhyRejected(const Miss& miss, const NodeSet& wanted, HoldReason reason,
                 std::string_view which) {
  const cluster::NodeIndex& nodes = miss.scheduler.cluster().nodes();
  scheduler::Feasibility::Rejected closest;
  size_t count = 0;
  for (scheduler::Feasibility::Rejected rejected : miss.forecast.likely.feasibility.rejected()) {
    rejected.nodes &= wanted;
    if (rejected.nodes.empty()) continue;
    count = rejected.nodes.Count();
    closest = std::move(rejected);
  }
  if (count == 0) return {reason, "the cluster has no node for it", "add a node"};
  const NodeId example = FirstOf(closest.nodes);
  const std::optional<std::string> zone = ZoneOfAll(nodes, closest.nodes);
  const bool elsewhere =
      zone &&
      nodes.TopologyOf(cluster::kZoneKey)
              .names[nodes.TopologyOf(cluster::kZoneKey).domain_of[miss.incoming.pod->node]] !=
          *zone;
  const std::string where = elsewhere ? " in zone " + *zone : "";
  if (closest.reason == Rejection::kResources) {
    return {reason,
            fmt::format("no {}node{} has {} free", elsewhere ? "" : which, where,
                        fmt::join(miss.scheduler.Shortfalls(miss.incoming, example), " and ")),
            "add room" + where};
  }
  const std::string subject = count == 1
                                  ? fmt::format("the {}node {}", which, nodes.NameOf(example))
                                  : fmt::format("each of {} {}nodes{}", count, which, where);
  return {reason, fmt::format("{} {}", subject, Describe(closest.reason)),
          std::string(RemedyFor(closest.reason))};
}

std::string_view Appeal(scheduler::Plugin plugin) {
  using enum scheduler::Plugin;
  switch (plugin) {
    case kNodeAffinity:
      return "its preferred node affinity";
    case kInterPodAffinity:
      return "pod affinity preferences";
    case kTaintToleration:
      return "PreferNoSchedule taints";
    case kPodTopologySpread:
      return "topology spreading";
    case kImageLocality:
      return "the images that nodes already have";
    default:
      return "how full the nodes are";
  }
}

// The plugin by which `winner` most outscores the best of `better`.
scheduler::Plugin DecidingPlugin(const Miss& miss, NodeId winner, const NodeSet& better) {
  NodeSet scored = miss.forecast.likely.feasibility.nodes();
  if (miss.forecast.likely.sampled) {
    scored = NodeSet::None(miss.scheduler.cluster().nodes().size());
    scored.Add(winner);
    scored.Add(FirstOf(better));
  }
  const std::vector<scheduler::NodeScores> scores = miss.scheduler.Score(miss.incoming, scored);
  const auto& won = *std::ranges::find(scores, winner, &scheduler::NodeScores::node);
  const auto& lost = *std::ranges::max_element(
      scores, {}, [&](const auto& node) { return better.Contains(node.node) ? node.total : -1; });
  size_t deciding = 0;
  const auto lead = [&](size_t plugin) {
    return won.weighted[plugin].value_or(0) - lost.weighted[plugin].value_or(0);
  };
  for (size_t plugin = 1; plugin < scheduler::kPluginCount; ++plugin) {
    if (lead(plugin) > lead(deciding)) deciding = plugin;
  }
  return static_cast<scheduler::Plugin>(deciding);
}

// What landing on each of some nodes would do.
struct Prospects {
  NodeSet better;
  NodeSet tempting;                             // A sought measure falls, whatever else happens.
  std::optional<strategies::Measure> obstacle;  // What speaks against one of those.
};

Prospects ProspectsOn(const Miss& miss, NodeSet nodes) {
  const NodeSet none = NodeSet::None(miss.scheduler.cluster().nodes().size());
  Prospects prospects = {none, none};
  miss.gain_rule.KeepPromising(nodes);
  const std::vector<LandingVerdict> verdicts = JudgeNodes(miss.gain_rule, nodes);
  auto next = verdicts.begin();
  nodes.ForEach([&](NodeId node) {
    const LandingVerdict& verdict = *next++;
    if (!verdict.improves) return;
    prospects.tempting.Add(node);
    prospects.obstacle = verdict.worsens;
    if (verdict.gain) prospects.better.Add(node);
  });
  return prospects;
}

Hold GoesAgainst(const Miss& miss, strategies::Measure measure, HoldReason reason) {
  const char* which = miss.gain_rule.standard() == Standard::kGain ? "better" : "other";
  return {reason, fmt::format("any {} place goes against {}", which, Describe(measure)),
          "relax that, or add room where it holds"};
}

Hold WhyNowhereBetter(const Miss& miss, const Prospects& feasible, HoldReason reason) {
  NodeSet others = miss.scheduler.cluster().nodes().all();
  others -= miss.forecast.likely.feasibility.nodes();
  const Prospects rejected = ProspectsOn(miss, std::move(others));
  if (!rejected.better.empty()) return WhyRejected(miss, rejected.better, reason, "better ");
  if (feasible.obstacle) return GoesAgainst(miss, *feasible.obstacle, reason);
  // A rule that the scheduler enforces also keeps those nodes from counting as better.
  if (!rejected.tempting.empty()) return WhyRejected(miss, rejected.tempting, reason, "better ");
  return {reason, "no node would be better", "add a node"};
}

// No landing is a gain, and the likeliest does not even improve what is sought.
Hold WhyNoBetter(const Miss& miss, NodeId landing, Detail detail) {
  const bool comes_back = landing == miss.incoming.pod->node;
  Hold hold = {comes_back ? HoldReason::kWouldComeBack : HoldReason::kNoGain};
  const Prospects feasible = ProspectsOn(miss, miss.forecast.likely.feasibility.nodes());
  if (detail == Detail::kInWords && feasible.better.empty()) {
    hold = WhyNowhereBetter(miss, feasible, hold.reason);
  } else if (detail == Detail::kInWords) {
    hold.detail = fmt::format("the scheduler would put it {}, because of {}",
                              comes_back ? "straight back" : "somewhere no better",
                              Appeal(DecidingPlugin(miss, landing, feasible.better)));
    hold.remedy = "give it a DoNotSchedule spread constraint";
  }
  if (!feasible.tempting.empty())
    hold.wrong_landing = miss.scheduler.cluster().nodes().NameOf(landing);
  return hold;
}

}  // namespace

Hold DiagnoseNoBetterNode(const Miss& miss, Detail detail) {
  NodeSet others = miss.forecast.likely.feasibility.nodes();
  others.Remove(miss.incoming.pod->node);
  const Prospects feasible = ProspectsOn(miss, std::move(others));
  if (feasible.obstacle) return GoesAgainst(miss, *feasible.obstacle, HoldReason::kWouldBreakRule);
  if (detail == Detail::kReasonOnly) return {HoldReason::kNoGain};
  cluster::Trial trial(miss.scheduler.cluster());
  Depart(miss.scheduler, *miss.incoming.pod, miss.forecast.timing, trial);
  if (miss.gain_rule.standard() == Standard::kGain)
    return WhyNowhereBetter(miss, feasible, HoldReason::kNoGain);
  NodeSet elsewhere = miss.scheduler.cluster().nodes().all();
  elsewhere.Remove(miss.incoming.pod->node);
  return WhyRejected(miss, elsewhere, HoldReason::kNoGain, "other ");
}

Hold Diagnose(const Miss& miss, Detail detail) {
  const cluster::NodeIndex& nodes = miss.scheduler.cluster().nodes();
  const scheduler::Prediction& prediction = miss.forecast.likely;
  cluster::Trial trial(miss.scheduler.cluster());
  Depart(miss.scheduler, *miss.incoming.pod, miss.forecast.timing, trial);
  if (prediction.landings.empty()) {
    Hold hold = WhyRejected(miss, nodes.all(), HoldReason::kWouldStayPending, "");
    hold.detail = "its replacement would stay Pending: " + hold.detail;
    return hold;
  }

  // The likeliest of the landings that count against the move.
  const std::vector<LandingVerdict> of_landings = JudgeLandings(miss.gain_rule, prediction);
  const size_t likeliest =
      std::ranges::max(std::views::iota(size_t{0}, of_landings.size()), {}, [&](size_t i) {
        const auto& [node, chance] = prediction.landings[i];
        return of_landings[i].gain && miss.destinations.Accepts(node) ? 0 : chance;
      });
  const NodeId landing = prediction.landings[likeliest].node;
  const LandingVerdict& there = of_landings[likeliest];
  Hold hold;
  if (there.gain) {
    hold = miss.destinations.WhyNot(landing).HoldForLandingOn(nodes.NameOf(landing));
  } else if (miss.chance_of_gain > 0) {
    hold = {HoldReason::kUncertain,
            fmt::format("only a {:.0f}% chance of a better place",
                        std::floor(miss.chance_of_gain * 100)),
            "give it a spread constraint, or lower rebalancer.minConfidence"};
  } else if (there.improves) {
    hold = {HoldReason::kWouldBreakRule,
            fmt::format("moving it would go against {}", Describe(*there.worsens)),
            "relax that, or add room where it holds"};
  } else {
    return WhyNoBetter(miss, landing, detail);
  }
  hold.wrong_landing = nodes.NameOf(landing);
  return hold;
}

}  // namespace rebalancer::planner
