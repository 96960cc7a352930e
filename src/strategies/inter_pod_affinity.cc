#include <algorithm>
#include <map>
#include <utility>

#include "rebalancer/strategies/arguments.h"
#include "rebalancer/strategies/declared_rules.h"

namespace rebalancer::strategies {
namespace {

// The pods that one affinity term asks for.
class Companions {
 public:
  Companions(const cluster::NodeIndex& nodes, const cluster::AffinityRule& rule,
             const cluster::NodeRules& node_rules)
      : present_(rule.targets->census.By(*rule.topology, cluster::Counting::kPresent)) {
    const cluster::DomainCounts lasting =
        rule.targets->census.By(*rule.topology, cluster::Counting::kLasting);
    const cluster::Domains& usable = nodes.DomainsOf(*rule.topology, nodes.UsableBy(node_rules));
    for (const cluster::DomainId domain : lasting.occupied()) {
      // A broken requirement is worth reporting even where no node can mend it yet.
      if (domain == cluster::kNoDomain ||
          (rule.strictness == cluster::Strictness::kPreferred && !usable.present[domain]))
        continue;
      if (havens_.size() < 2) havens_.push_back(domain);
    }
  }

  // None of them is beside the pod, and some are elsewhere.
  bool AreElsewhere(cluster::NodeId node, bool counts_itself) const {
    const cluster::DomainId home = present_.topology().domain_of[node];
    return present_.InLabelledDomain(node) <= (counts_itself ? 1 : 0) &&
           std::ranges::any_of(havens_, [&](cluster::DomainId domain) { return domain != home; });
  }

 private:
  // A Job's pod or a terminating one still satisfies the term, but is no reason to move.
  cluster::DomainCounts present_;
  std::vector<cluster::DomainId> havens_;  // Two are enough to find one that is not home.
};

// Proposes the pods that stand apart from those that their affinity asks for.
class InterPodAffinity : public Strategy {
 public:
  explicit InterPodAffinity(const document::Value& args)
      : include_preferred_(args["includePreferred"].Bool().value_or(true)) {}

  void Propose(const Context& context, const cluster::Workload& workload,
               std::vector<Proposal>& proposals) const override {
    std::map<std::pair<const cluster::AffinityRule*, const cluster::NodeRules*>, Companions> known;
    for (const cluster::Pod* pod : workload.pods) {
      if (!pod->live()) continue;
      for (const cluster::AffinityRule* rule : pod->rules->affinity) {
        const bool required = rule->strictness == cluster::Strictness::kRequired;
        if (rule->pull != cluster::Pull::kAffinity || !(required || include_preferred_)) continue;
        const cluster::NodeRules& node_rules = *pod->spec().node_rules;
        const Companions& companions =
            known.try_emplace({rule, &node_rules}, context.cluster.nodes(), *rule, node_rules)
                .first->second;
        if (companions.AreElsewhere(pod->node, pod->identity->IsIn(*rule->targets)))
          proposals.push_back({pod, MeasureOf(*rule), rule->weight});
      }
    }
  }

 private:
  bool include_preferred_;
};

}  // namespace

void ParseRemovePodsViolatingInterPodAffinity(const document::Value& args, StrategyConfig& config) {
  ReadRuleArguments(args, config);
  config.make = CopiesOf(InterPodAffinity(args));
}

}  // namespace rebalancer::strategies
