#include "rebalancer/cluster/node_index.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

namespace rebalancer::cluster {

struct NodeIndex::Admission {
  const NodeSet* selected;
  const NodeSet* tolerated;
  const NodeSet* tolerated_in_the_end;
  const NodeSet* open;
  const NodeSet* usable;
};

struct NodeIndex::Caches {
  absl::flat_hash_map<std::string_view, NodeId> by_name;
  const NodeSet* all = nullptr;
  const NodeSet* ready = nullptr;
  const NodeSet* uncordoned = nullptr;
  std::set<NodeSet> sets;
  std::map<std::string, Topology, std::less<>> topologies;
  std::optional<Topology> by_node;
  absl::node_hash_map<std::pair<const Topology*, const NodeSet*>, Domains> domains;
  std::map<api::NodeSelectorTerm, const NodeSet*> terms;
  // The store keeps a pod's rules until it is swept, which never happens under a Cluster.
  absl::node_hash_map<const NodeRules*, Admission> admissions;
  std::optional<absl::flat_hash_map<std::string_view, ImageSpread>> images;
};

namespace {

// `value_of` gives a node's domain name, or null.
template <typename ValueOf>
Topology GroupNodes(std::string_view key, NodeId nodes, ValueOf value_of) {
  Topology topology = {.key = std::string(key),
                       .domain_of = std::vector<DomainId>(nodes, kNoDomain),
                       .names = {""},
                       .members = {{}},
                       .labelled = NodeSet::None(nodes)};
  std::map<std::string_view, std::vector<NodeId>> by_value;
  for (NodeId node = 0; node < nodes; ++node) {
    const std::string* value = value_of(node);
    (value != nullptr ? by_value[*value] : topology.members[kNoDomain]).push_back(node);
  }
  for (auto& [value, members] : by_value) {
    for (const NodeId node : members) {
      topology.domain_of[node] = static_cast<DomainId>(topology.size());
      topology.labelled.Add(node);
    }
    topology.names.emplace_back(value);
    topology.members.push_back(std::move(members));
  }
  return topology;
}

bool Repels(const api::Taint& taint, const NodeRules& rules) {
  const bool hard =
      taint.effect == api::TaintEffect::kNoSchedule || taint.effect == api::TaintEffect::kNoExecute;
  return hard && !Tolerates(rules.tolerations, taint);
}

}  // namespace

NodeIndex::NodeIndex(const Table<NodeRecord>& nodes) : caches_(std::make_unique<Caches>()) {
  NodeSet ready = NodeSet::None(nodes.size());
  NodeSet uncordoned = ready;
  spare_ = ready;
  for (const auto& [key, record] : nodes) {
    const NodeId node = size();
    records_.push_back(&record);
    caches_->by_name.emplace(key.name, node);
    if (!record.taints.empty()) tainted_.push_back(node);
    if (record.ready) ready.Add(node);
    if (!record.cordoned) uncordoned.Add(node);
  }
  caches_->all = &Intern(NodeSet::All(size()));
  caches_->ready = &Intern(std::move(ready));
  caches_->uncordoned = &Intern(std::move(uncordoned));
}

NodeIndex::~NodeIndex() = default;

NodeId NodeIndex::Find(std::string_view name) const {
  const auto found = caches_->by_name.find(name);
  return found == caches_->by_name.end() ? kNoNode : found->second;
}

const NodeSet& NodeIndex::all() const { return *caches_->all; }

const NodeSet& NodeIndex::Intern(NodeSet nodes) const {
  return *caches_->sets.insert(std::move(nodes)).first;
}

const Topology& NodeIndex::TopologyOf(std::string_view key) const {
  auto& topologies = caches_->topologies;
  if (const auto found = topologies.find(key); found != topologies.end()) return found->second;
  const auto label = [&](NodeId node) { return api::Find(records_[node]->labels, key); };
  return topologies.emplace(key, GroupNodes(key, size(), label)).first->second;
}

const Topology& NodeIndex::ByNode() const {
  if (!caches_->by_node) {
    caches_->by_node = GroupNodes("", size(), [&](NodeId node) { return &NameOf(node); });
  }
  return *caches_->by_node;
}

const Domains& NodeIndex::DomainsOf(const Topology& topology, const NodeSet& nodes) const {
  const auto [place, added] = caches_->domains.try_emplace({&topology, &nodes});
  Domains& domains = place->second;
  if (added) {
    domains = {
        .topology = &topology, .nodes = &nodes, .present = std::vector<bool>(topology.size())};
    nodes.ForEach([&](NodeId node) { domains.present[topology.domain_of[node]] = true; });
    domains.count = static_cast<int>(std::ranges::count(domains.present, true));
  }
  return domains;
}

const NodeSet& NodeIndex::Matching(const api::NodeSelectorTerm& term) const {
  const NodeSet*& cached = caches_->terms[term];
  if (cached == nullptr) {
    NodeSet matching = NodeSet::None(size());
    const auto consider = [&](NodeId node) {
      if (node != kNoNode && api::Matches(term, records_[node]->labels, NameOf(node)))
        matching.Add(node);
    };
    // Each pod of a DaemonSet has a term of its own, which names its node.
    const auto named =
        std::ranges::find(term.match_fields, api::SelectorOperator::kIn, &api::Requirement::op);
    if (named != term.match_fields.end() && named->key == "metadata.name") {
      for (const std::string& name : named->values) consider(Find(name));
    } else {
      all().ForEach(consider);
    }
    cached = &Intern(std::move(matching));
  }
  return *cached;
}

NodeSet NodeIndex::Matching(const api::NodeSelector& selector) const {
  NodeSet matching = NodeSet::None(size());
  for (const api::NodeSelectorTerm& term : selector.terms) matching |= Matching(term);
  return matching;
}

const NodeSet& NodeIndex::Matching(const api::LabelSelector& selector) const {
  api::NodeSelectorTerm term = {.match_expressions = selector.match_expressions};
  for (const auto& [key, value] : selector.match_labels)
    term.match_expressions.push_back({key, api::SelectorOperator::kIn, {value}});
  return term.match_expressions.empty() ? all() : Matching(term);
}

const NodeIndex::Admission& NodeIndex::AdmissionOf(const NodeRules& rules) const {
  const auto [place, added] = caches_->admissions.try_emplace(&rules);
  Admission& admission = place->second;
  if (!added) return admission;

  NodeSet selected = rules.affinity.required ? Matching(*rules.affinity.required) : all();
  selected &= Matching(api::LabelSelector{.match_labels = rules.node_selector});
  NodeSet tolerated = all();
  NodeSet in_the_end = all();
  for (const NodeId node : tainted_) {
    for (const api::Taint& taint : records_[node]->taints) {
      if (!Repels(taint, rules)) continue;
      tolerated.Remove(node);
      if (!IsTransient(taint)) in_the_end.Remove(node);
    }
  }
  admission.tolerated_in_the_end = &Intern(std::move(in_the_end));
  static const api::Taint kCordon = {.key = "node.kubernetes.io/unschedulable",
                                     .effect = api::TaintEffect::kNoSchedule};
  admission.open = Repels(kCordon, rules) ? caches_->uncordoned : caches_->all;

  NodeSet usable = *caches_->ready;
  ((usable &= selected) &= tolerated) &= *admission.open;
  usable -= spare_;
  admission.selected = &Intern(std::move(selected));
  admission.tolerated = &Intern(std::move(tolerated));
  admission.usable = &Intern(std::move(usable));
  return admission;
}

void NodeIndex::SetSpare(NodeSet nodes) {
  if (nodes != spare_) caches_->admissions.clear();
  spare_ = std::move(nodes);
}

const NodeSet& NodeIndex::SelectedBy(const NodeRules& rules) const {
  return *AdmissionOf(rules).selected;
}
const NodeSet& NodeIndex::ToleratedBy(const NodeRules& rules) const {
  return *AdmissionOf(rules).tolerated;
}
const NodeSet& NodeIndex::ToleratedInTheEndBy(const NodeRules& rules) const {
  return *AdmissionOf(rules).tolerated_in_the_end;
}

const NodeSet& NodeIndex::OpenTo(const NodeRules& rules) const { return *AdmissionOf(rules).open; }
const NodeSet& NodeIndex::UsableBy(const NodeRules& rules) const {
  return *AdmissionOf(rules).usable;
}

std::vector<int32_t> NodeIndex::Preference(std::span<const api::PreferredNodeTerm> terms) const {
  std::vector<int32_t> weights(size());
  for (const api::PreferredNodeTerm& term : terms) {
    Matching(term.preference).ForEach([&](NodeId node) { weights[node] += term.weight; });
  }
  return weights;
}

const ImageSpread* NodeIndex::FindImage(std::string_view name) const {
  if (!caches_->images) {
    auto& images = caches_->images.emplace();
    for (NodeId node = 0; node < size(); ++node) {
      for (const auto& image : records_[node]->images) {
        for (const std::string& alias : image->names) {
          auto& nodes =
              images.try_emplace(alias, ImageSpread{image->size_bytes}).first->second.nodes;
          if (nodes.empty() || nodes.back() != node) nodes.push_back(node);
        }
      }
    }
  }
  const auto found = caches_->images->find(name);
  return found == caches_->images->end() ? nullptr : &found->second;
}

}  // namespace rebalancer::cluster
