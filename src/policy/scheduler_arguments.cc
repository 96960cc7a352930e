#include <algorithm>
#include <array>
#include <limits>
#include <set>

#include "readers.h"
#include "rebalancer/strategies/arguments.h"

namespace rebalancer::policy {
namespace {

using document::Choice;
using scheduler::FitStrategy;
using scheduler::Plugin;

int32_t ReadInt32(const Value& value, int32_t fallback, int32_t min,
                  int32_t max = std::numeric_limits<int32_t>::max()) {
  return static_cast<int32_t>(value.Int(min, max).value_or(fallback));
}

std::vector<scheduler::WeightedResource> ReadResources(const Value& list, int32_t max_weight) {
  std::vector<scheduler::WeightedResource> resources;
  for (const Value& item : list.Items()) {
    resources.push_back(
        {ReadName(item["name"]), std::max(1, ReadInt32(item["weight"], 1, 0, max_weight))});
  }
  return resources;
}

std::vector<scheduler::ShapePoint> ReadShape(const Value& list) {
  std::vector<scheduler::ShapePoint> shape;
  for (const Value& item : list.Items()) {
    const scheduler::ShapePoint point = {ReadInt32(item["utilization"], 0, 0, 100),
                                         ReadInt32(item["score"], 0, 0, 10)};
    if (!shape.empty() && point.utilization <= shape.back().utilization) {
      item["utilization"].Error("must be larger than the one before");
    }
    shape.push_back(point);
  }
  return shape;
}

void ReadFit(const Value& args, scheduler::Profile& profile) {
  static constexpr auto kStrategies = std::to_array<Choice<FitStrategy>>(
      {{"LeastAllocated", FitStrategy::kLeastAllocated},
       {"MostAllocated", FitStrategy::kMostAllocated},
       {"RequestedToCapacityRatio", FitStrategy::kRequestedToCapacityRatio}});
  profile.ignored_resources = args["ignoredResources"].Strings();
  profile.ignored_resource_groups = args["ignoredResourceGroups"].Strings();
  const Value scoring = args["scoringStrategy"];
  if (!scoring.IsPresent()) return;
  profile.fit_strategy =
      scoring["type"].Required().Enum(kStrategies).value_or(profile.fit_strategy);
  if (auto resources = ReadResources(scoring["resources"], 100); !resources.empty()) {
    profile.fit_resources = std::move(resources);
  }
  const Value shape = scoring["requestedToCapacityRatio"]["shape"];
  profile.shape = ReadShape(shape);
  if (profile.fit_strategy == FitStrategy::kRequestedToCapacityRatio && profile.shape.empty()) {
    shape.Error("needs at least one point");
  }
}

void ReadBalancedAllocation(const Value& args, scheduler::Profile& profile) {
  const auto resources = ReadResources(args["resources"], 1);
  if (!resources.empty()) profile.balanced_resources.clear();
  for (const auto& resource : resources) profile.balanced_resources.push_back(resource.name);
}

api::TopologySpreadConstraint ReadDefaultConstraint(const Value& value) {
  using api::NodeInclusionPolicy;
  using api::WhenUnsatisfiable;
  static constexpr auto kActions = std::to_array<Choice<WhenUnsatisfiable>>(
      {{"DoNotSchedule", WhenUnsatisfiable::kDoNotSchedule},
       {"ScheduleAnyway", WhenUnsatisfiable::kScheduleAnyway}});
  static constexpr auto kPolicies = std::to_array<Choice<NodeInclusionPolicy>>(
      {{"Honor", NodeInclusionPolicy::kHonor}, {"Ignore", NodeInclusionPolicy::kIgnore}});
  // The selector is deduced for each pod, and replaces whatever these keys would add.
  value["matchLabelKeys"].Strings();
  return {
      .max_skew = ReadInt32(value["maxSkew"].Required(), 1, 1),
      .topology_key = ReadName(value["topologyKey"]),
      .when_unsatisfiable = value["whenUnsatisfiable"].Required().Enum(kActions).value_or(
          WhenUnsatisfiable::kDoNotSchedule),
      .min_domains = ReadInt32(value["minDomains"], 1, 1),
      .node_affinity_policy =
          value["nodeAffinityPolicy"].Enum(kPolicies).value_or(NodeInclusionPolicy::kHonor),
      .node_taints_policy =
          value["nodeTaintsPolicy"].Enum(kPolicies).value_or(NodeInclusionPolicy::kIgnore),
  };
}

void ReadSpread(const Value& args, scheduler::Profile& profile) {
  std::vector<api::TopologySpreadConstraint> constraints;
  for (const Value& item : args["defaultConstraints"].Items()) {
    constraints.push_back(ReadDefaultConstraint(item));
  }
  if (args["defaultingType"].OneOf({"System", "List"}) == size_t{1}) {
    profile.default_constraints = std::move(constraints);
  } else if (!constraints.empty()) {
    args["defaultConstraints"].Error("needs `defaultingType: List`");
  }
}

api::NodeSelectorTerm ReadNodeTerm(const Value& term) {
  constexpr auto kKind = strategies::SelectorKind::kNode;
  return {strategies::ReadRequirements(term["matchExpressions"], kKind),
          strategies::ReadRequirements(term["matchFields"], kKind)};
}

void ReadAddedAffinity(const Value& args, scheduler::Profile& profile) {
  const Value affinity = args["addedAffinity"];
  const Value required = affinity["requiredDuringSchedulingIgnoredDuringExecution"];
  if (required.IsPresent()) {
    api::NodeSelector& selector = profile.added_affinity.required.emplace();
    for (const Value& term : required["nodeSelectorTerms"].Items()) {
      selector.terms.push_back(ReadNodeTerm(term));
    }
  }
  for (const Value& item : affinity["preferredDuringSchedulingIgnoredDuringExecution"].Items()) {
    profile.added_affinity.preferred.push_back(
        {ReadInt32(item["weight"], 0, 0), ReadNodeTerm(item["preference"])});
  }
}

void ReadPodAffinity(const Value& args, scheduler::Profile& profile) {
  profile.hard_pod_affinity_weight =
      ReadInt32(args["hardPodAffinityWeight"], profile.hard_pod_affinity_weight, 0, 100);
  profile.ignore_preferred_terms_of_existing_pods =
      args["ignorePreferredTermsOfExistingPods"].Bool().value_or(false);
}

struct ArgumentReader {
  Plugin plugin;
  void (*read)(const Value& args, scheduler::Profile& profile);
};

constexpr auto kArgumentReaders = std::to_array<ArgumentReader>({
    {Plugin::kNodeResourcesFit, ReadFit},
    {Plugin::kBalancedAllocation, ReadBalancedAllocation},
    {Plugin::kPodTopologySpread, ReadSpread},
    {Plugin::kNodeAffinity, ReadAddedAffinity},
    {Plugin::kInterPodAffinity, ReadPodAffinity},
});

}  // namespace

void ReadSchedulerArguments(const Value& plugin_config, scheduler::Profile& profile) {
  Names modelled;
  for (const ArgumentReader& reader : kArgumentReaders) modelled.push_back(NameOf(reader.plugin));
  std::set<std::string> seen;
  for (const Value& entry : plugin_config.Items()) {
    const std::string name = ReadName(entry["name"]);
    const Value args = entry["args"];
    if (!seen.insert(name).second) entry["name"].Error("is configured twice");
    if (const auto found = std::ranges::find(modelled, name); found != modelled.end()) {
      Tolerate(args, {"apiVersion", "kind"});
      kArgumentReaders[found - modelled.begin()].read(args, profile);
    } else if (const std::string hint = Suggestion(name, modelled); !hint.empty()) {
      entry["name"].Warn("no such plugin, so kube-scheduler ignores these arguments" + hint);
    }
  }
}

}  // namespace rebalancer::policy
