#include <algorithm>
#include <utility>

#include "../plugins.h"

namespace rebalancer::scheduler {
namespace {

using cluster::Counting;

cluster::PodQuery IncomingQuery(const Cycle& cycle, const api::PodAffinityTerm& term) {
  cluster::PodQuery query = cycle.cluster.rule_book().QueryOf(term, cycle.identity.labels->ns);
  // A fault of those releases, by which a selector of NotIn alone covers every namespace.
  if (cycle.version.tests_namespace_selector_on_no_labels() && term.label_selector &&
      term.namespace_selector && api::Matches(*term.namespace_selector, {})) {
    query.namespaces.reset();
  }
  return query;
}

cluster::DomainCounts Matched(const Cycle& cycle, cluster::PodQuery query, const std::string& key) {
  return cycle.cluster.groups()
      .GroupOf(std::move(query))
      .census.By(cycle.nodes.TopologyOf(key), Counting::kPresent);
}

// Calls `visit` for each resident pod's term that matches the incoming pod.
template <typename Visit>
void ForResidentRules(const Cycle& cycle, Visit visit) {
  for (const cluster::PodGroup* group : cycle.identity.groups) {
    for (const cluster::AffinityRule* rule : group->affinity_rules) visit(*rule);
  }
}

void RequireAffinity(const Cycle& cycle, Feasibility& feasibility) {
  const auto& terms = cycle.spec.peer_rules->affinity.required;
  if (terms.empty()) return;
  cluster::PodQuery all_terms;
  for (const api::PodAffinityTerm& term : terms) all_terms.Intersect(IncomingQuery(cycle, term));

  cluster::NodeSet beside = cycle.nodes.all();
  bool any_match = false;
  for (const api::PodAffinityTerm& term : terms) {
    const cluster::DomainCounts matched = Matched(cycle, all_terms, term.topology_key);
    const cluster::NodeSet occupied = matched.NodesWithMoreThan(0);
    feasibility.KeepOnly(matched.topology().labelled, Rejection::kPodAffinity);
    any_match = any_match || !occupied.empty();
    beside &= occupied;
  }
  const bool first_of_its_kind = !any_match && all_terms.Matches(*cycle.identity.labels);
  if (!first_of_its_kind) feasibility.KeepOnly(beside, Rejection::kPodAffinity);
}

class AffinityScore : public RelativeScore {
 public:
  explicit AffinityScore(std::vector<int32_t> raw) : raw_(std::move(raw)) {}

  void Distinguish(NodeClasses& classes) const override { classes.Split(raw_); }

  void Score(std::span<const NodeClass> sample, std::span<int64_t> scores) const override {
    const auto raw_of = [&](const NodeClass& member) { return int64_t{raw_[member.node]}; };
    const auto [least, most] = std::ranges::minmax(sample, {}, raw_of);
    const auto range = static_cast<double>(raw_of(most) - raw_of(least));
    for (size_t i = 0; i < sample.size(); ++i) {
      const auto above = static_cast<double>(raw_of(sample[i]) - raw_of(least));
      scores[i] = range == 0 ? 0 : static_cast<int64_t>(kMaxScore * (above / range));
    }
  }

 private:
  std::vector<int32_t> raw_;
};

}  // namespace

void FilterInterPodAffinity(const Cycle& cycle, Feasibility& feasibility) {
  RequireAffinity(cycle, feasibility);
  for (const api::PodAffinityTerm& term : cycle.spec.peer_rules->anti_affinity.required) {
    feasibility.Reject(
        Matched(cycle, IncomingQuery(cycle, term), term.topology_key).NodesWithMoreThan(0),
        Rejection::kPodAntiAffinity);
  }
  ForResidentRules(cycle, [&](const cluster::AffinityRule& rule) {
    if (rule.pull != cluster::Pull::kAntiAffinity ||
        rule.strictness != cluster::Strictness::kRequired)
      return;
    feasibility.Reject(rule.carriers.By(*rule.topology, Counting::kPresent).NodesWithMoreThan(0),
                       Rejection::kResidentAntiAffinity);
  });
}

std::unique_ptr<RelativeScore> ScoreInterPodAffinity(const Cycle& cycle) {
  const cluster::PeerRules& own = *cycle.spec.peer_rules;
  const bool has_preferences =
      !own.affinity.preferred.empty() || !own.anti_affinity.preferred.empty();
  if (cycle.profile.ignore_preferred_terms_of_existing_pods && !has_preferences) return nullptr;

  std::vector<int32_t> raw;
  const auto add = [&](const cluster::DomainCounts& counts, int32_t weight) {
    for (const cluster::DomainId domain : counts.occupied()) {
      if (domain == cluster::kNoDomain) continue;
      raw.resize(cycle.nodes.size());
      for (const cluster::NodeId node : counts.topology().members[domain])
        raw[node] += weight * counts[domain];
    }
  };
  for (const auto& [weight, term] : own.affinity.preferred)
    add(Matched(cycle, IncomingQuery(cycle, term), term.topology_key), weight);
  for (const auto& [weight, term] : own.anti_affinity.preferred)
    add(Matched(cycle, IncomingQuery(cycle, term), term.topology_key), -weight);
  ForResidentRules(cycle, [&](const cluster::AffinityRule& rule) {
    const bool attracts = rule.pull == cluster::Pull::kAffinity;
    int32_t weight = attracts ? rule.weight : -rule.weight;
    if (rule.strictness == cluster::Strictness::kRequired)
      weight = attracts ? cycle.profile.hard_pod_affinity_weight : 0;
    if (weight != 0) add(rule.carriers.By(*rule.topology, Counting::kPresent), weight);
  });
  return raw.empty() ? nullptr : std::make_unique<AffinityScore>(std::move(raw));
}

}  // namespace rebalancer::scheduler
