#include "rebalancer/strategies/declared_rules.h"

#include <algorithm>
#include <utility>

namespace rebalancer::strategies {
namespace {

using cluster::Counting;
using cluster::DomainCounts;
using cluster::NodeId;

// The cost is the number of pairs that the pod forms with `others` in a domain.
PlacementCost Pairs(const cluster::AffinityRule& rule, DomainCounts others) {
  return {MeasureOf(rule), [weight = int64_t{rule.weight}, others = std::move(others)](
                               NodeId node) { return weight * others.InLabelledDomain(node); }};
}

void AddCostAsCarrier(const cluster::AffinityRule& rule, std::vector<PlacementCost>& costs) {
  const cluster::Census& targets = rule.targets->census;
  if (rule.pull == cluster::Pull::kAntiAffinity) {
    costs.push_back(Pairs(rule, targets.By(*rule.topology, Counting::kLasting)));
    return;
  }
  costs.push_back({MeasureOf(rule),
                   [weight = rule.weight, beside = targets.By(*rule.topology, Counting::kLasting)](
                       NodeId node) { return beside.InLabelledDomain(node) == 0 ? weight : 0; }});
}

void AddCostsAsTarget(const cluster::AffinityRule& rule, NodeId origin,
                      std::vector<PlacementCost>& costs) {
  DomainCounts carriers = rule.carriers.By(*rule.topology, Counting::kLive);
  if (rule.pull == cluster::Pull::kAntiAffinity) {
    costs.push_back(Pairs(rule, std::move(carriers)));
    return;
  }
  // The carriers in a node's domain that no other pod satisfies.
  auto dependants = [&rule, carriers = std::move(carriers),
                     targets = rule.targets->census.By(*rule.topology, Counting::kLasting)](
                        NodeId node) -> int64_t {
    const bool unmet = targets.Beside(node) <= (rule.targets_carriers ? 1 : 0);
    return unmet ? int64_t{rule.weight} * carriers.InLabelledDomain(node) : 0;
  };
  // Apart, so that serving other pods does not excuse breaking a required rule of those left
  // behind.
  const auto is_home = [&domain_of = rule.topology->domain_of, origin](NodeId node) {
    return domain_of[node] == domain_of[origin];
  };
  costs.push_back({MeasureOf(rule), [is_home, left = dependants(origin)](NodeId node) {
                     return is_home(node) ? 0 : left;
                   }});
  costs.push_back({MeasureOf(rule), [is_home, dependants = std::move(dependants)](NodeId node) {
                     return is_home(node) ? 0 : -dependants(node);
                   }});
}

// The cost is the sum over domains of the pods beyond maxSkew.
PlacementCost SpreadExcess(const cluster::SpreadRule& rule) {
  DomainCounts counts = rule.counted->census.Within(*rule.eligible, Counting::kLasting);
  const int32_t floor = rule.Floor(counts);
  const int32_t allowed = floor + rule.max_skew;
  int64_t overfull = 0;
  int above_floor = 0;
  for (const cluster::DomainId domain : counts.occupied()) {
    overfull += counts[domain] > allowed ? 1 : 0;
    above_floor += counts[domain] > floor ? 1 : 0;
  }
  // Filling the one lowest domain raises the floor, which relieves every overfull one.
  const bool floor_can_rise =
      rule.eligible->count - above_floor == 1 && rule.eligible->count >= rule.min_domains;
  return {
      MeasureOf(rule),
      [=, &eligible = *rule.eligible->nodes, counts = std::move(counts)](NodeId node) -> int64_t {
        if (!eligible.Contains(node)) return 0;
        if (floor_can_rise && counts.Beside(node) == floor) return -overfull;
        return counts.Beside(node) >= allowed ? 1 : 0;
      }};
}

void AddCostsOfNodeRules(const cluster::NodeIndex& nodes, const cluster::Pod& pod,
                         std::vector<PlacementCost>& costs) {
  const cluster::NodeRules& rules = *pod.spec().node_rules;
  const auto outside = [&](Measure measure, const cluster::NodeSet& allowed) {
    if (&allowed == &nodes.all()) return;
    costs.push_back({measure, [&allowed](NodeId node) { return allowed.Contains(node) ? 0 : 1; }});
  };
  outside(Measure::kRequiredNodeAffinity, nodes.SelectedBy(rules));
  // Leaving a taint that will go by itself mends nothing.
  outside(Measure::kTaints, nodes.ToleratedInTheEndBy(rules));
  if (rules.affinity.preferred.empty()) return;
  costs.push_back(
      {Measure::kPreferredNodeAffinity,
       [liked = nodes.Preference(rules.affinity.preferred)](NodeId node) { return -liked[node]; }});
}

}  // namespace

Measure MeasureOf(const cluster::AffinityRule& rule) {
  const bool required = rule.strictness == cluster::Strictness::kRequired;
  if (rule.pull == cluster::Pull::kAffinity)
    return required ? Measure::kRequiredAffinity : Measure::kPreferredAffinity;
  return required ? Measure::kRequiredAntiAffinity : Measure::kPreferredAntiAffinity;
}

Measure MeasureOf(const cluster::SpreadRule& rule) {
  return rule.strictness == cluster::Strictness::kRequired ? Measure::kHardSpread
                                                           : Measure::kSoftSpread;
}

bool CountsFor(const cluster::Pod& pod, const cluster::PodGroup& group) {
  return !pod.workload->traits->runs_to_completion && pod.identity->IsIn(group);
}

PlacementCost SharedDomains(Measure measure, const cluster::Pod& pod,
                            const cluster::Topology& topology) {
  return {measure, [others = pod.workload->ReplicasOf(pod).By(topology, cluster::Counting::kLive)](
                       cluster::NodeId node) { return others.Beside(node); }};
}

void AddDeclaredCosts(const cluster::Cluster& cluster, const cluster::Pod& pod,
                      std::vector<PlacementCost>& costs) {
  AddCostsOfNodeRules(cluster.nodes(), pod, costs);
  const auto mark = [&](const auto& rule, const cluster::Topology& topology,
                        const cluster::PodGroup& counted) {
    costs.back().counts_duplicates =
        rule.strictness == cluster::Strictness::kPreferred &&
        topology.key == cluster::kHostnameKey && pod.identity->IsIn(counted) &&
        counted.census.Total(Counting::kLive) == pod.workload->census.Total(Counting::kLive);
  };
  const auto mark_affinity = [&](const cluster::AffinityRule& rule) {
    if (rule.pull == cluster::Pull::kAntiAffinity && rule.targets_carriers)
      mark(rule, *rule.topology, *rule.targets);
  };
  for (const cluster::AffinityRule* rule : pod.rules->affinity) {
    AddCostAsCarrier(*rule, costs);
    mark_affinity(*rule);
  }
  for (const cluster::PodGroup* group : pod.identity->groups) {
    if (!CountsFor(pod, *group)) continue;
    for (const cluster::AffinityRule* rule : group->affinity_rules) {
      if (rule->carriers.Total(Counting::kLive) == 0) continue;
      AddCostsAsTarget(*rule, pod.node, costs);
      mark_affinity(*rule);
    }
    for (const cluster::SpreadRule* rule : group->spread_rules) {
      if (rule->live_carriers == 0 && std::ranges::count(pod.rules->spread, rule) == 0) continue;
      costs.push_back(SpreadExcess(*rule));
      mark(*rule, *rule->eligible->topology, *rule->counted);
    }
  }
}

}  // namespace rebalancer::strategies
