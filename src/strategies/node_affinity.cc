#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "rebalancer/strategies/arguments.h"

namespace rebalancer::strategies {
namespace {

// Proposes the pods whose node fails their required affinity, or is less liked than one they can
// use.
class NodeAffinity : public Strategy {
 public:
  explicit NodeAffinity(const document::Value& args) {
    constexpr std::string_view kRequiredType = "requiredDuringSchedulingIgnoredDuringExecution";
    constexpr std::string_view kPreferredType = "preferredDuringSchedulingIgnoredDuringExecution";
    const document::Value types = args["nodeAffinityType"].Required();
    const std::vector<document::Value> items = types.Items();
    if (types.type() == document::Type::kList && items.empty()) types.Error("must not be empty");
    for (const document::Value& item : items) {
      const std::optional<std::string> type = item.String();
      required_ = required_ || type == kRequiredType;
      preferred_ = preferred_ || type == kPreferredType;
      if (type && type != kRequiredType && type != kPreferredType)
        item.Warn(fmt::format("has no effect; use {} or {}", kRequiredType, kPreferredType));
    }
  }

  void Survey(const Context& /*context*/) override { best_.clear(); }

  void Propose(const Context& context, const cluster::Workload& workload,
               std::vector<Proposal>& proposals) const override {
    const cluster::NodeIndex& nodes = context.cluster.nodes();
    for (const cluster::Pod* pod : workload.pods) {
      if (!pod->live()) continue;
      const cluster::NodeRules& rules = *pod->spec().node_rules;
      // As upstream, a pod with a nodeSelector and no required affinity is not looked at.
      if (required_ && rules.affinity.required && !nodes.SelectedBy(rules).Contains(pod->node))
        proposals.push_back({pod, Measure::kRequiredNodeAffinity, 1});
      if (!preferred_ || rules.affinity.preferred.empty()) continue;
      int64_t missed = BestWeight(nodes, rules);
      for (const api::PreferredNodeTerm& term : rules.affinity.preferred)
        missed -= nodes.Matching(term.preference).Contains(pod->node) ? term.weight : 0;
      if (missed > 0) proposals.push_back({pod, Measure::kPreferredNodeAffinity, missed});
    }
  }

 private:
  int32_t BestWeight(const cluster::NodeIndex& nodes, const cluster::NodeRules& rules) const {
    const auto [place, added] = best_.try_emplace(&rules, 0);
    int32_t& best = place->second;
    if (!added) return best;
    const std::vector<int32_t> weights = nodes.Preference(rules.affinity.preferred);
    nodes.UsableBy(rules).ForEach(
        [&](cluster::NodeId node) { best = std::max(best, weights[node]); });
    return best;
  }

  bool required_ = false;
  bool preferred_ = false;
  mutable std::map<const cluster::NodeRules*, int32_t> best_;
};

}  // namespace

void ParseRemovePodsViolatingNodeAffinity(const document::Value& args, StrategyConfig& config) {
  ReadRuleArguments(args, config);
  config.make = CopiesOf(NodeAffinity(args));
}

}  // namespace rebalancer::strategies
