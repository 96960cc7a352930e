#include "rebalancer/cluster/rule_book.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include <absl/container/node_hash_map.h>

namespace rebalancer::cluster {
namespace {

constexpr std::string_view kNamespaceNameLabel = "kubernetes.io/metadata.name";

Strictness StrictnessOf(const api::TopologySpreadConstraint& constraint) {
  return constraint.when_unsatisfiable == api::WhenUnsatisfiable::kScheduleAnyway
             ? Strictness::kPreferred
             : Strictness::kRequired;
}

PodQuery CountedBy(const api::TopologySpreadConstraint& constraint, const PodLabels& pod) {
  PodQuery query = PodQuery::In(pod.ns, constraint.label_selector);
  for (const std::string& key : constraint.match_label_keys) {
    if (const std::string* value = api::Find(pod.labels, key)) {
      Require(query.selector, {.match_labels = {{key, *value}}});
    }
  }
  // The scheduler counts nothing for an empty selector.
  return query.selector == api::LabelSelector{} ? PodQuery::In(pod.ns, std::nullopt) : query;
}

bool ReadsOnlyTheName(const api::LabelSelector& selector) {
  const auto is_name = [](const std::string& key) { return key == kNamespaceNameLabel; };
  return std::ranges::all_of(selector.match_labels, is_name, &api::StringMap::value_type::first) &&
         std::ranges::all_of(selector.match_expressions, is_name, &api::Requirement::key);
}

}  // namespace

struct RuleBook::Index {
  std::map<std::string, api::StringMap> namespace_labels;
  std::map<api::LabelSelector, std::vector<std::string>> selected_namespaces;
  absl::node_hash_map<std::tuple<Pull, Strictness, int32_t, const Topology*, const PodGroup*, bool>,
                      AffinityRule>
      affinity;
  absl::node_hash_map<std::tuple<Strictness, int32_t, int32_t, const Domains*, const PodGroup*>,
                      SpreadRule>
      spread;
  absl::node_hash_map<std::tuple<const PeerRules*, const NodeRules*, const Identity*>, RuleSet>
      sets;
};

void RuleSet::CountCarrier(NodeId node, Headcount pods, int sign) const {
  for (const AffinityRule* rule : affinity) rule->carriers.Add(node, pods, sign);
  for (const SpreadRule* rule : spread) rule->live_carriers += sign * pods.live;
}

RuleBook::RuleBook(const Store& store, const NodeIndex& nodes, PodGroups& groups)
    : store_(store), nodes_(nodes), groups_(groups), index_(std::make_unique<Index>()) {
  auto& labels = index_->namespace_labels;
  for (const auto& [key, ns] : store.tables().namespaces)
    labels.emplace(key.name, ns.metadata.labels);
  if (store.coverage(api::Kind::kNamespace) == Coverage::kComplete) return;
  for (const Shared<PodRecord>& pod : store.tables().pods) {
    if (!labels.contains(pod->ns())) labels[pod->ns()].emplace_back(kNamespaceNameLabel, pod->ns());
  }
}

RuleBook::~RuleBook() = default;

PodQuery RuleBook::QueryOf(const api::PodAffinityTerm& term, const std::string& ns) const {
  if (!term.label_selector || (term.namespaces.empty() && !term.namespace_selector)) {
    return PodQuery::In(ns, term.label_selector);
  }
  if (term.namespace_selector == api::LabelSelector{}) return {.selector = *term.label_selector};
  std::vector<std::string> namespaces = term.namespaces;
  if (term.namespace_selector) {
    const auto [place, added] = index_->selected_namespaces.try_emplace(*term.namespace_selector);
    if (added) {
      for (const auto& [name, labels] : index_->namespace_labels) {
        if (api::Matches(place->first, labels)) place->second.push_back(name);
      }
    }
    namespaces.insert(namespaces.end(), place->second.begin(), place->second.end());
  }
  std::ranges::sort(namespaces);
  return {.namespaces = std::move(namespaces), .selector = *term.label_selector};
}

std::vector<SpreadRule> RuleBook::Resolve(
    std::span<const api::TopologySpreadConstraint> constraints, Strictness strictness,
    const NodeRules& node_rules, const PodLabels& pod, MissingKeys missing_keys) {
  NodeSet keyed = nodes_.all();
  for (const api::TopologySpreadConstraint& constraint : constraints) {
    if (StrictnessOf(constraint) != strictness || missing_keys == MissingKeys::kKeepNode) continue;
    keyed &= nodes_.TopologyOf(constraint.topology_key).labelled;
  }
  std::vector<SpreadRule> rules;
  for (const api::TopologySpreadConstraint& constraint : constraints) {
    if (StrictnessOf(constraint) != strictness) continue;
    NodeSet eligible = keyed;
    if (constraint.node_affinity_policy == api::NodeInclusionPolicy::kHonor)
      eligible &= nodes_.SelectedBy(node_rules);
    if (constraint.node_taints_policy == api::NodeInclusionPolicy::kHonor)
      eligible &= nodes_.ToleratedBy(node_rules);
    rules.push_back({
        .strictness = strictness,
        .max_skew = constraint.max_skew,
        .min_domains = constraint.min_domains,
        .eligible = &nodes_.DomainsOf(nodes_.TopologyOf(constraint.topology_key),
                                      nodes_.Intern(std::move(eligible))),
        .counted = &groups_.GroupOf(CountedBy(constraint, pod)),
    });
  }
  return rules;
}

void RuleBook::AddAffinity(const api::PodAffinity& terms, Pull pull, const PodLabels& pod,
                           RuleSet& rules) {
  const auto add = [&](const api::PodAffinityTerm& term, Strictness strictness, int32_t weight) {
    if (term.namespace_selector && !ReadsOnlyTheName(*term.namespace_selector) &&
        store_.coverage(api::Kind::kNamespace) != Coverage::kComplete) {
      guessed_namespaces_ = true;
    }
    PodGroup& targets = groups_.GroupOf(QueryOf(term, pod.ns));
    const Topology* topology = &nodes_.TopologyOf(term.topology_key);
    const bool self = targets.query->Matches(pod);
    const auto [place, added] = index_->affinity.try_emplace(
        {pull, strictness, weight, topology, &targets, self},
        AffinityRule{pull, strictness, weight, topology, &targets, self});
    if (added) targets.affinity_rules.push_back(&place->second);
    rules.affinity.push_back(&place->second);
  };
  for (const api::PodAffinityTerm& term : terms.required) add(term, Strictness::kRequired, 1);
  for (const auto& [weight, term] : terms.preferred) add(term, Strictness::kPreferred, weight);
}

const RuleSet& RuleBook::RulesOf(const PodSpec& spec, const Identity& identity) {
  static const RuleSet kNone;
  static const PeerRules kNoRules;
  const PeerRules& peer = *spec.peer_rules;
  if (peer == kNoRules) return kNone;
  const auto [place, added] = index_->sets.try_emplace({&peer, spec.node_rules.get(), &identity});
  RuleSet& rules = place->second;
  if (!added) return rules;

  const PodLabels& pod = *identity.labels;
  AddAffinity(peer.affinity, Pull::kAffinity, pod, rules);
  AddAffinity(peer.anti_affinity, Pull::kAntiAffinity, pod, rules);
  for (const Strictness strictness : {Strictness::kRequired, Strictness::kPreferred}) {
    for (const SpreadRule& rule :
         Resolve(peer.spread, strictness, *spec.node_rules, pod, MissingKeys::kExcludeNode)) {
      const auto [shared, is_new] = index_->spread.try_emplace(
          {strictness, rule.max_skew, rule.min_domains, rule.eligible, rule.counted}, rule);
      if (is_new) groups_.GroupOf(*rule.counted->query).spread_rules.push_back(&shared->second);
      rules.spread.push_back(&shared->second);
    }
  }
  return rules;
}

}  // namespace rebalancer::cluster
