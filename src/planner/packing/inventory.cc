#include "packing/inventory.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include "evaluation/spare_nodes.h"
#include "search/choice.h"

namespace rebalancer::planner {
namespace {

using cluster::NodeId;

std::optional<double> PriceOf(const cluster::NodeRecord& node, const std::string& label) {
  const std::string* text = api::Find(node.labels, label);
  double price = 0;
  if (text == nullptr || !absl::SimpleAtod(*text, &price) || !std::isfinite(price) || price < 0)
    return std::nullopt;
  return price;
}

// The same for the same cluster, whatever its pods are called.
std::vector<const cluster::Pod*> OccupantsOf(const cluster::Cluster& cluster, NodeId node) {
  std::vector<const cluster::Pod*> pods = cluster.load(node).pods;
  std::erase_if(pods, [](const cluster::Pod* pod) { return !OccupiesNode(*pod); });
  std::ranges::sort(pods, {}, [](const cluster::Pod* pod) {
    return std::tie(pod->workload->id, pod->record->name);
  });
  return pods;
}

class Builder {
 public:
  Builder(const Rehearsal& rehearsal, const ConsolidationTerms& terms, PackingPlan& plan)
      : rehearsal_(rehearsal),
        cluster_(rehearsal.cluster()),
        nodes_(cluster_.nodes()),
        zones_(nodes_.TopologyOf(cluster::kZoneKey)),
        options_(*rehearsal.reason().by->config->consolidation),
        terms_(terms),
        plan_(plan) {}

  Inventory Build() && {
    problem_.nodes.resize(nodes_.size());
    for (NodeId node = 0; node < nodes_.size(); ++node) {
      const cluster::NodeRecord& record = nodes_[node];
      NodeVerdict& verdict = VerdictOn(node);
      verdict = {record.allocatable.cpu, record.allocatable.memory,
                 PriceOf(record, options_.price_label)};
      verdict.hold = WhyNodeMustStay(rehearsal_.evaluator().context(), options_, node);
      if (!verdict.hold && !nodes_.spare().Contains(node)) AddCandidate(node);
    }
    AddAmounts();
    AddValues();
    AddAllowances();
    inventory_.problem = std::move(problem_);
    return std::move(inventory_);
  }

 private:
  struct Option {
    const cluster::PodSpec* spec;
    const cluster::NodeSet* places;
  };

  NodeVerdict& VerdictOn(NodeId node) { return plan_.verdicts.nodes[nodes_.NameOf(node)]; }
  bool Stays(NodeId node) const { return IsOpen(nodes_[node]) && !nodes_.spare().Contains(node); }

  std::optional<Hold> Screen(const cluster::Pod& pod) const {
    if (pod.unscheduled())
      return Hold{HoldReason::kReplicasOnTheirWay, "it is about to be scheduled there", "wait"};
    return !terms_.as_a_later_run && rehearsal_.evaluator().IsReplacement(pod)
               ? AlreadyMoved()
               : rehearsal_.Screen(pod);
  }

  void AddCandidate(NodeId node) {
    const std::vector<const cluster::Pod*> pods = OccupantsOf(cluster_, node);
    std::optional<Hold>& hold = VerdictOn(node).hold;
    if (pods.empty())
      hold = {HoldReason::kProtected, "its zone, or minNodes, needs it", "none needed"};
    for (const cluster::Pod* pod : pods) {
      if (const auto own = Screen(*pod)) KeepNodeFor(*pod, *own, rehearsal_, plan_);
    }
    if (hold) return;
    if (rehearsal_.ledger().Remaining(Limit::kPerNode, nodes_.NameOf(node)) < std::ssize(pods)) {
      hold = rehearsal_.ledger().LimitReached(Limit::kPerNode);
      return;
    }
    std::vector<std::optional<Option>> options;
    options.reserve(pods.size());
    for (const cluster::Pod* pod : pods) options.push_back(OptionOf(*pod));
    for (size_t i = 0; !hold && i < pods.size(); ++i) {
      problem_.nodes[node].pods.push_back(static_cast<int32_t>(problem_.pods.size()));
      problem_.pods.push_back(
          {.home = node, .places = options[i]->places, .replicas = ReplicasOf(*pods[i])});
      inventory_.pods.push_back(pods[i]);
      specs_.push_back(options[i]->spec);
    }
  }

  // In a large cluster, like replicas of one zone are taken to have the same places.
  std::optional<Option> OptionOf(const cluster::Pod& pod) {
    constexpr NodeId kManyNodes = 200;
    const std::tuple<const void*, const void*, const void*, int64_t> likeness(
        &pod.spec(), pod.identity, pod.record->volumes.get(),
        nodes_.size() > kManyNodes ? zones_.domain_of[pod.node] : pod.node);
    if (const auto known = options_by_likeness_.find(likeness); known != options_by_likeness_.end())
      return known->second;
    Verdict verdict = rehearsal_.Judge(pod);
    if (const auto* hold = std::get_if<Hold>(&verdict)) {
      KeepNodeFor(pod, *hold, rehearsal_, plan_);
      return std::nullopt;
    }
    auto& decision = std::get<Decision>(verdict);
    return options_by_likeness_[likeness] = {decision.spec,
                                             &nodes_.Intern(std::move(decision.places))};
  }

  int32_t ReplicasOf(const cluster::Pod& pod) {
    const cluster::Census& census = pod.workload->ReplicasOf(pod);
    const auto [known, is_new] = replica_sets_.try_emplace(&census, problem_.replica_sets.size());
    if (!is_new) return known->second;
    const cluster::NodeSet* usable = &nodes_.UsableBy(*pod.spec().node_rules);
    const auto [set, is_new_set] = usable_sets_.try_emplace(usable, problem_.usable_sets.size());
    if (is_new_set) problem_.usable_sets.push_back(usable);
    PackingProblem::Replicas replicas = {.by_zone = std::vector<int32_t>(zones_.size()),
                                         .count = census.Total(cluster::Counting::kLive),
                                         .most_together = MostTogetherAtAll(pod),
                                         .usable = set->second};
    for (const auto& [node, pods] : census.entries()) {
      replicas.by_node[node] = pods.live;
      replicas.by_zone[zones_.domain_of[node]] += pods.live;
    }
    problem_.replica_sets.push_back(std::move(replicas));
    return known->second;
  }

  void AddAmounts() {
    std::set<std::string> resources = {"pods"};
    for (const auto& [name, percent] : options_.target_percents) resources.insert(name);
    for (const cluster::PodSpec* spec : specs_) {
      const cluster::Resources& requests = spec->resources.demand.requests;
      if (requests.ephemeral_storage > 0) resources.insert("ephemeral-storage");
      for (const auto& [name, amount] : requests.extended) resources.insert(name);
    }
    for (size_t pod = 0; pod < specs_.size(); ++pod) {
      for (const std::string& name : resources)
        problem_.pods[pod].requests.push_back(RequestOf(*specs_[pod], name));
    }
    for (NodeId node = 0; node < nodes_.size(); ++node) {
      PackingProblem::Node& added = problem_.nodes[node];
      added.zone = zones_.domain_of[node];
      for (const std::string& name : resources)
        added.headroom.push_back(Headroom(cluster_, options_, node, name));
      added.receives = Stays(node) && !terms_.take_no_pods.Contains(node) &&
                       std::ranges::min(added.headroom) >= 0;
    }
  }

  // A node without a price is valued like the average core that has one.
  void AddValues() {
    constexpr double kLeast = 1e-9;
    double prices = 0;
    double millicores = 0;
    for (const auto& [name, verdict] : plan_.verdicts.nodes) {
      prices += verdict.price.value_or(0);
      millicores += verdict.price ? static_cast<double>(verdict.millicores) : 0;
    }
    for (NodeId node = 0; node < nodes_.size(); ++node) {
      if (problem_.nodes[node].pods.empty()) continue;
      const NodeVerdict& verdict = VerdictOn(node);
      const double estimate =
          static_cast<double>(verdict.millicores) * (millicores > 0 ? prices / millicores : 1);
      problem_.nodes[node].value = std::max(verdict.price.value_or(estimate), kLeast);
    }
  }

  size_t AddAllowance(int64_t amount, Hold hold) {
    problem_.allowances.push_back(amount);
    inventory_.holds.push_back(std::move(hold));
    return problem_.allowances.size() - 1;
  }

  void AddAllowances() {
    using enum HoldReason;
    const Ledger& ledger = rehearsal_.ledger();
    std::vector<size_t> of_zones;
    of_zones.reserve(zones_.size());
    for (const std::vector<NodeId>& members : zones_.members) {
      of_zones.push_back(
          AddAllowance(std::ranges::count_if(members, [&](NodeId node) { return Stays(node); }) - 1,
                       {kProtected, "it is the last node of its zone", "none needed"}));
    }
    int64_t selected = 0;
    nodes_.Matching(options_.nodes).ForEach([&](NodeId node) { selected += Stays(node) ? 1 : 0; });
    const size_t of_pool =
        AddAllowance(selected - options_.min_nodes,
                     {kLimitReached, fmt::format("{} nodes are to be kept", options_.min_nodes),
                      "lower minNodes"});
    const size_t of_run = AddAllowance(
        options_.max_nodes_per_run.value_or(nodes_.size() + terms_.nodes_freed_so_far) -
            terms_.nodes_freed_so_far,
        {kLimitReached, "no more nodes may be freed in this run",
         "run again, or raise maxNodesPerRun"});
    const size_t of_evictions =
        AddAllowance(ledger.Remaining(Limit::kTotal), ledger.LimitReached(Limit::kTotal));
    std::map<std::string, size_t> of_namespaces;
    for (NodeId node = 0; node < nodes_.size(); ++node) {
      PackingProblem::Node& spender = problem_.nodes[node];
      if (Stays(node)) spender.spends = {{of_zones[spender.zone], 1}, {of_pool, 1}};
      spender.spends.insert(spender.spends.end(),
                            {{of_run, 1}, {of_evictions, std::ssize(spender.pods)}});
      std::map<std::string, int64_t> by_namespace;
      for (const int32_t pod : spender.pods) ++by_namespace[inventory_.pods[pod]->record->ns()];
      for (const auto& [ns, pods] : by_namespace) {
        if (!of_namespaces.contains(ns))
          of_namespaces[ns] = AddAllowance(ledger.Remaining(Limit::kPerNamespace, ns),
                                           ledger.LimitReached(Limit::kPerNamespace));
        spender.spends.emplace_back(of_namespaces[ns], pods);
      }
    }
  }

  const Rehearsal& rehearsal_;
  const cluster::Cluster& cluster_;
  const cluster::NodeIndex& nodes_;
  const cluster::Topology& zones_;
  const strategies::Consolidation& options_;
  const ConsolidationTerms& terms_;
  PackingPlan& plan_;
  Inventory inventory_;
  PackingProblem problem_;
  std::vector<const cluster::PodSpec*> specs_;  // Of each pod's replacement.
  std::map<std::tuple<const void*, const void*, const void*, int64_t>, Option> options_by_likeness_;
  std::map<const cluster::Census*, int32_t> replica_sets_;
  std::map<const cluster::NodeSet*, int32_t> usable_sets_;
};

}  // namespace

Inventory Inventory::Take(const Rehearsal& rehearsal, const ConsolidationTerms& terms,
                          PackingPlan& plan) {
  return Builder(rehearsal, terms, plan).Build();
}

void KeepNodeFor(const cluster::Pod& pod, const Hold& hold, const Rehearsal& rehearsal,
                 PackingPlan& plan) {
  NodeVerdict& verdict = plan.verdicts.nodes[rehearsal.cluster().nodes().NameOf(pod.node)];
  if (hold == AlreadyMoved()) {
    if (!verdict.hold) verdict.hold = hold;
    return;
  }
  if (verdict.kept_by.empty()) {
    verdict.hold = hold;
    verdict.hold->detail = fmt::format("{}: {}", pod.record->FullName(), hold.detail);
  }
  verdict.kept_by.push_back(pod.record);
  if (pod.live() && rehearsal.evaluator().facts().circumstances.focus.Covers(*pod.record->identity))
    plan.held.push_back(HoldPod(pod, rehearsal.reason(), std::make_shared<const Hold>(hold)));
}

}  // namespace rebalancer::planner
