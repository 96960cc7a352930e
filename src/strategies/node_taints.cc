#include <algorithm>
#include <limits>
#include <map>

#include "rebalancer/strategies/arguments.h"

namespace rebalancer::strategies {
namespace {

// `entries` are "key" or "key=value".
bool NamesTaint(const std::vector<std::string>& entries, const api::Taint& taint) {
  return std::ranges::any_of(entries, [&](const std::string& entry) {
    return entry == taint.key || (!taint.value.empty() && entry == taint.key + "=" + taint.value);
  });
}

// Proposes the pods that do not tolerate a taint of their node. NoExecute is Kubernetes' own job.
class NodeTaints : public Strategy {
 public:
  explicit NodeTaints(const document::Value& args)
      : include_preferred_(args["includePreferNoSchedule"].Bool().value_or(false)),
        excluded_(args["excludedTaints"].Strings()) {
    const document::Value included = args["includedTaints"];
    if (!included.IsPresent()) return;
    included_ = included.Strings();
    if (included_->empty()) {
      included.Warn("an empty list matches no taint; leave it out to match all");
    } else if (!excluded_.empty()) {
      included.Error("give includedTaints or excludedTaints, not both");
    }
  }

  void Survey(const Context& /*context*/) override { fewest_.clear(); }

  void Propose(const Context& context, const cluster::Workload& workload,
               std::vector<Proposal>& proposals) const override {
    const cluster::NodeIndex& nodes = context.cluster.nodes();
    for (const cluster::Pod* pod : workload.pods) {
      if (!pod->live()) continue;
      const cluster::NodeRules& rules = *pod->spec().node_rules;
      if (const int64_t hard = Repelling(nodes[pod->node], rules, api::TaintEffect::kNoSchedule))
        proposals.push_back({pod, Measure::kTaints, hard});
      if (!include_preferred_) continue;
      const int64_t soft = Repelling(nodes[pod->node], rules, api::TaintEffect::kPreferNoSchedule);
      if (soft > 0 && soft > FewestSoftTaints(nodes, rules))
        proposals.push_back({pod, Measure::kPreferredTaints, soft});
    }
  }

  void AddCosts(const Context& context, const cluster::Pod& pod,
                std::vector<PlacementCost>& costs) const override {
    const auto add = [&](Measure measure, api::TaintEffect effect) {
      costs.push_back({measure, [this, effect, &nodes = context.cluster.nodes(),
                                 &rules = *pod.spec().node_rules](cluster::NodeId node) {
                         return Repelling(nodes[node], rules, effect);
                       }});
    };
    // The declared rules leave out the transient taints, which includedTaints may name.
    if (included_) add(Measure::kTaints, api::TaintEffect::kNoSchedule);
    if (include_preferred_) add(Measure::kPreferredTaints, api::TaintEffect::kPreferNoSchedule);
  }

 private:
  int64_t Repelling(const cluster::NodeRecord& node, const cluster::NodeRules& rules,
                    api::TaintEffect effect) const {
    return std::ranges::count_if(node.taints, [&](const api::Taint& taint) {
      return taint.effect == effect && !cluster::Tolerates(rules.tolerations, taint) &&
             !NamesTaint(excluded_, taint) &&
             (included_ ? NamesTaint(*included_, taint) : !cluster::IsTransient(taint));
    });
  }

  // On any node that the pod can use.
  int64_t FewestSoftTaints(const cluster::NodeIndex& nodes, const cluster::NodeRules& rules) const {
    const auto [place, added] = fewest_.try_emplace(&rules, std::numeric_limits<int64_t>::max());
    int64_t& fewest = place->second;
    if (!added) return fewest;
    nodes.UsableBy(rules).ForEach([&](cluster::NodeId node) {
      fewest = std::min(fewest, Repelling(nodes[node], rules, api::TaintEffect::kPreferNoSchedule));
    });
    return fewest;
  }

  bool include_preferred_;
  std::vector<std::string> excluded_;
  std::optional<std::vector<std::string>> included_;
  mutable std::map<const cluster::NodeRules*, int64_t> fewest_;
};

}  // namespace

void ParseRemovePodsViolatingNodeTaints(const document::Value& args, StrategyConfig& config) {
  ReadRuleArguments(args, config);
  config.make = CopiesOf(NodeTaints(args));
}

}  // namespace rebalancer::strategies
