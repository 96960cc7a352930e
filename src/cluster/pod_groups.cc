#include "rebalancer/cluster/pod_groups.h"

#include <algorithm>
#include <deque>
#include <iterator>
#include <map>
#include <span>
#include <string_view>
#include <utility>

#include <absl/container/flat_hash_map.h>

#include "label_index.h"

namespace rebalancer::cluster {

PodQuery PodQuery::In(const std::string& ns, const std::optional<api::LabelSelector>& selector) {
  if (!selector) return {.namespaces = std::vector<std::string>()};
  return {.namespaces = std::vector{ns}, .selector = *selector};
}

bool PodQuery::Matches(const PodLabels& pod) const {
  return (!namespaces || std::ranges::binary_search(*namespaces, pod.ns)) &&
         api::Matches(selector, pod.labels);
}

void PodQuery::Intersect(const PodQuery& other) {
  Require(selector, other.selector);
  if (!other.namespaces) return;
  if (!namespaces) namespaces = other.namespaces;
  std::erase_if(*namespaces, [&](const std::string& ns) {
    return !std::ranges::binary_search(*other.namespaces, ns);
  });
}

void Require(api::LabelSelector& selector, const api::LabelSelector& other) {
  for (const auto& label : other.match_labels) {
    const std::string* present = api::Find(selector.match_labels, label.first);
    if (present == nullptr) {
      selector.match_labels.insert(std::ranges::lower_bound(selector.match_labels, label), label);
    } else if (*present != label.second) {
      selector.match_expressions.push_back(
          {label.first, api::SelectorOperator::kIn, {label.second}});
    }
  }
  std::ranges::copy(other.match_expressions, std::back_inserter(selector.match_expressions));
}

bool Identity::IsIn(const PodGroup& group) const { return std::ranges::count(groups, &group) > 0; }

namespace {

// Some lists of identities, among which are all that match a query.
struct Shortlist {
  std::vector<const Identities*> lists;
  size_t size = 0;

  void Add(const Postings& postings, std::string_view key) {
    const auto found = postings.find(key);
    if (found == postings.end() || std::ranges::count(lists, &found->second) > 0) return;
    lists.push_back(&found->second);
    size += found->second.size();
  }
};

void Join(Identity& identity, PodGroup& group) {
  if (!group.query->Matches(*identity.labels)) return;
  identity.groups.push_back(&group);
  for (const auto& [node, pods] : identity.census.entries()) group.census.Add(node, pods, 1);
}

}  // namespace

struct PodGroups::Index {
  Shortlist ShortlistFor(const PodQuery& query) {
    Shortlist best = {.lists = {&all}, .size = all.size()};
    const auto consider = [&](const Postings& postings, std::span<const std::string> values) {
      Shortlist list;
      for (const std::string& value : values) list.Add(postings, value);
      if (list.size < best.size) best = std::move(list);
    };
    const auto consider_label = [&](std::string_view key, std::span<const std::string> values) {
      static const Postings kNone;
      const auto label = by_label.find(key);
      consider(label == by_label.end() ? kNone : label->second.ByValueOf(key), values);
    };
    if (query.namespaces) consider(by_namespace, *query.namespaces);
    for (const auto& [key, value] : query.selector.match_labels)
      consider_label(key, std::span(&value, 1));
    for (const api::Requirement& requirement : query.selector.match_expressions) {
      if (requirement.op == api::SelectorOperator::kIn)
        consider_label(requirement.key, requirement.values);
    }
    return best;
  }

  Pool<PodLabels> made_up;
  std::deque<Identity> identities;
  Identities all;
  absl::flat_hash_map<const PodLabels*, Identity*> by_address;
  Postings by_namespace;
  absl::flat_hash_map<std::string_view, LabelIndex> by_label;
  std::map<PodQuery, PodGroup> groups;
};

PodGroups::PodGroups() : index_(std::make_unique<Index>()) {}
PodGroups::~PodGroups() = default;

Identity& PodGroups::IdentityOf(const Shared<PodLabels>& labels) {
  Identity*& known = index_->by_address[labels.get()];
  if (known != nullptr) return *known;
  Identity& identity = index_->identities.emplace_back(Identity{.labels = labels});
  known = &identity;
  index_->all.push_back(&identity);
  index_->by_namespace[labels->ns].push_back(&identity);
  for (const auto& [key, value] : labels->labels) index_->by_label[key].Add(identity);
  for (auto& [query, group] : index_->groups) Join(identity, group);
  return identity;
}

Identity& PodGroups::IdentityOf(const PodLabels& labels) {
  return IdentityOf(index_->made_up.Intern(labels));
}

PodGroup& PodGroups::GroupOf(PodQuery query) {
  const auto [place, added] = index_->groups.try_emplace(std::move(query));
  PodGroup& group = place->second;
  if (added) {
    group.query = &place->first;
    for (const Identities* list : index_->ShortlistFor(*group.query).lists) {
      for (Identity* identity : *list) Join(*identity, group);
    }
  }
  return group;
}

void PodGroups::Count(Identity& identity, NodeId node, Headcount pods, int sign) {
  identity.census.Add(node, pods, sign);
  for (PodGroup* group : identity.groups) group->census.Add(node, pods, sign);
}

}  // namespace rebalancer::cluster
