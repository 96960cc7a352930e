#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "../plugins.h"

namespace rebalancer::scheduler {
namespace {

using cluster::Strictness;

// Without the owner, the labels that all its pods have select the same pods as its selector does.
api::LabelSelector OwnerSelector(const cluster::Workload& workload,
                                 const cluster::Identity& identity) {
  if (workload.controller != nullptr && workload.controller->selector != nullptr)
    return *workload.controller->selector;
  api::StringMap common = identity.labels->labels;
  for (const cluster::Pod* sibling : workload.pods) {
    const cluster::PodLabels& other = *sibling->record->identity;
    if (&other == identity.labels.get()) continue;
    std::erase_if(common,
                  [&](const auto& label) { return std::ranges::count(other.labels, label) == 0; });
  }
  return {.match_labels = std::move(common)};
}

api::LabelSelector DefaultSelector(const Cycle& cycle) {
  api::LabelSelector selector;
  for (const cluster::PodGroup* group : cycle.identity.groups) {
    if (!group->services.empty()) cluster::Require(selector, group->query->selector);
  }
  if (cycle.pod.workload->IsReplicated())
    cluster::Require(selector, OwnerSelector(*cycle.pod.workload, cycle.identity));
  return selector;
}

struct Constraints {
  std::vector<cluster::SpreadRule> rules;
  cluster::MissingKeys missing_keys = cluster::MissingKeys::kExcludeNode;
};

Constraints ConstraintsOf(const Cycle& cycle, Strictness strictness) {
  static const std::vector<api::TopologySpreadConstraint> kSystemDefaults = {
      {3, std::string(cluster::kHostnameKey), api::WhenUnsatisfiable::kScheduleAnyway},
      {5, std::string(cluster::kZoneKey), api::WhenUnsatisfiable::kScheduleAnyway}};
  Constraints found;
  const auto resolve = [&](const auto& constraints) {
    found.rules = cycle.cluster.rule_book().Resolve(constraints, strictness, *cycle.spec.node_rules,
                                                    *cycle.identity.labels, found.missing_keys);
    return found;
  };
  if (!cycle.spec.peer_rules->spread.empty()) return resolve(cycle.spec.peer_rules->spread);
  if (!cycle.profile.default_constraints) {
    if (strictness == Strictness::kRequired) return found;
    found.missing_keys = cluster::MissingKeys::kKeepNode;
  }
  const api::LabelSelector selector = DefaultSelector(cycle);
  if (selector == api::LabelSelector{}) return found;
  auto defaults = cycle.profile.default_constraints.value_or(kSystemDefaults);
  for (api::TopologySpreadConstraint& constraint : defaults) {
    constraint.label_selector = selector;
    constraint.match_label_keys.clear();
  }
  return resolve(defaults);
}

class SpreadScore : public RelativeScore {
 public:
  SpreadScore(const Cycle& cycle, const Constraints& constraints) : scored_(cycle.nodes.all()) {
    for (const cluster::SpreadRule& rule : constraints.rules) {
      const cluster::Topology& topology = *rule.eligible->topology;
      if (constraints.missing_keys == cluster::MissingKeys::kExcludeNode)
        scored_ &= topology.labelled;
      Term term = {.topology = &topology,
                   .by_node = topology.key == cluster::kHostnameKey,
                   .max_skew = rule.max_skew};
      if (term.by_node) {
        term.counts.resize(cycle.nodes.size());
        for (const auto& [node, pods] : rule.counted->census.entries())
          term.counts[node] = pods.live;
        for (const cluster::NodeId node : topology.members[cluster::kNoDomain])
          term.counts[node] = -1;
      } else {
        const cluster::DomainCounts counts =
            rule.counted->census.Within(*rule.eligible, cluster::Counting::kLive);
        term.counts.resize(topology.size());
        for (const cluster::DomainId domain : counts.occupied())
          term.counts[domain] = counts[domain];
        term.counts[cluster::kNoDomain] = -1;
      }
      terms_.push_back(std::move(term));
    }
  }

  void Distinguish(NodeClasses& classes) const override {
    for (const Term& term : terms_) {
      if (term.by_node) {
        classes.Split(term.counts);
      } else {
        classes.Split(*term.topology);
      }
    }
  }

  void Score(std::span<const NodeClass> sample, std::span<int64_t> scores) const override {
    sums_.assign(sample.size(), 0);
    for (const Term& term : terms_) {
      const double weight = std::log(static_cast<double>(DomainsIn(sample, term) + 2));
      for (size_t i = 0; i < sample.size(); ++i) {
        const cluster::NodeId node = sample[i].node;
        const int32_t count = term.counts[term.by_node ? node : term.topology->domain_of[node]];
        if (count >= 0) sums_[i] += count * weight + (term.max_skew - 1);
      }
    }
    int64_t min = std::numeric_limits<int64_t>::max();
    int64_t max = 0;
    for (size_t i = 0; i < sample.size(); ++i) {
      if (!scored_.Contains(sample[i].node)) continue;
      scores[i] = std::llround(sums_[i]);
      min = std::min(min, scores[i]);
      max = std::max(max, scores[i]);
    }
    for (size_t i = 0; i < sample.size(); ++i) {
      if (!scored_.Contains(sample[i].node)) {
        scores[i] = 0;
      } else {
        scores[i] = max == 0 ? kMaxScore : kMaxScore * (max + min - scores[i]) / max;
      }
    }
  }

 private:
  struct Term {
    const cluster::Topology* topology;
    bool by_node;
    int32_t max_skew;
    std::vector<int32_t> counts;  // By node or by domain; -1 where the key is missing.
  };

  int64_t DomainsIn(std::span<const NodeClass> sample, const Term& term) const {
    int64_t domains = 0;
    seen_.assign(term.by_node ? 0 : term.topology->size(), 0);
    for (const auto& [node, count] : sample) {
      if (!scored_.Contains(node)) continue;
      domains += term.by_node ? count : 1 - std::exchange(seen_[term.topology->domain_of[node]], 1);
    }
    return domains;
  }

  cluster::NodeSet scored_;
  std::vector<Term> terms_;
  // Scratch space, kept because Score runs once for each sample.
  mutable std::vector<double> sums_;
  mutable std::vector<uint8_t> seen_;
};

}  // namespace

void FilterPodTopologySpread(const Cycle& cycle, Feasibility& feasibility) {
  for (const cluster::SpreadRule& rule : ConstraintsOf(cycle, Strictness::kRequired).rules) {
    const cluster::Topology& topology = *rule.eligible->topology;
    feasibility.KeepOnly(topology.labelled, Rejection::kSpreadKeyMissing);
    const cluster::DomainCounts counts =
        rule.counted->census.Within(*rule.eligible, cluster::Counting::kLive);
    const int32_t most =
        rule.Floor(counts) + rule.max_skew - (cycle.identity.IsIn(*rule.counted) ? 1 : 0);
    feasibility.Reject(counts.NodesWithMoreThan(most), Rejection::kSpread);
  }
}

std::unique_ptr<RelativeScore> ScorePodTopologySpread(const Cycle& cycle) {
  const Constraints constraints = ConstraintsOf(cycle, Strictness::kPreferred);
  return constraints.rules.empty() ? nullptr : std::make_unique<SpreadScore>(cycle, constraints);
}

}  // namespace rebalancer::scheduler
