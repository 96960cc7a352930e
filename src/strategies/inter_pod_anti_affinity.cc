#include <algorithm>
#include <map>
#include <tuple>

#include "rebalancer/strategies/arguments.h"
#include "rebalancer/strategies/declared_rules.h"

namespace rebalancer::strategies {
namespace {

// The pods on one side of a rule, by domain.
struct Opponents {
  cluster::DomainCounts counts;
  int32_t fewest;  // In any domain that the pod could use.
};

// One rule that a pod carries or is a target of.
struct Front {
  const cluster::AffinityRule* rule;
  const Opponents* opponents;
  int32_t itself;  // How often the pod is among them.
};

// Proposes both the pods whose anti-affinity is broken and the pods that break it.
class InterPodAntiAffinity : public Strategy {
 public:
  explicit InterPodAntiAffinity(const document::Value& args)
      : include_preferred_(args["includePreferred"].Bool().value_or(true)) {}

  void Propose(const Context& context, const cluster::Workload& workload,
               std::vector<Proposal>& proposals) const override {
    using cluster::Counting;
    const cluster::NodeIndex& nodes = context.cluster.nodes();
    std::map<std::tuple<const cluster::AffinityRule*, Counting, const cluster::NodeRules*>,
             Opponents>
        known;
    std::vector<Front> fronts;
    const auto consider = [&](const cluster::Pod& pod, const cluster::AffinityRule& rule,
                              const cluster::Census& others, Counting counting, int32_t itself) {
      const bool required = rule.strictness == cluster::Strictness::kRequired;
      if (rule.pull != cluster::Pull::kAntiAffinity || !(required || include_preferred_)) return;
      const std::tuple key(&rule, counting, pod.spec().node_rules.get());
      auto opponents = known.find(key);
      if (opponents == known.end()) {
        cluster::DomainCounts counts = others.By(*rule.topology, counting);
        const cluster::Domains& usable =
            nodes.DomainsOf(*rule.topology, nodes.UsableBy(*pod.spec().node_rules));
        const int32_t fewest = usable.present[cluster::kNoDomain] ? 0 : counts.Min(usable);
        opponents = known.emplace(key, Opponents{std::move(counts), fewest}).first;
      }
      fronts.push_back({&rule, &opponents->second, itself});
    };
    const auto find_fronts = [&](const cluster::Pod* pod) {
      fronts.clear();
      const auto& own = pod->rules->affinity;
      for (const cluster::AffinityRule* rule : own) {
        consider(*pod, *rule, rule->targets->census, Counting::kLasting,
                 CountsFor(*pod, *rule->targets) ? 1 : 0);
      }
      for (const cluster::PodGroup* group : pod->identity->groups) {
        if (group->affinity_rules.empty() || !CountsFor(*pod, *group)) continue;
        for (const cluster::AffinityRule* rule : group->affinity_rules) {
          consider(*pod, *rule, rule->carriers, Counting::kLive,
                   static_cast<int32_t>(std::ranges::count(own, rule)));
        }
      }
    };

    const cluster::Pod* like = nullptr;
    for (const cluster::Pod* pod : workload.pods) {
      if (!pod->live()) continue;
      if (like == nullptr || pod->identity != like->identity || &pod->spec() != &like->spec() ||
          pod->rules != like->rules) {
        find_fronts(like = pod);
      }
      for (const auto& [rule, opponents, itself] : fronts) {
        const int32_t beside = opponents->counts.InLabelledDomain(pod->node) - itself;
        // Ten replicas that prefer to be apart in three zones are not at fault for sharing them.
        const bool required = rule->strictness == cluster::Strictness::kRequired;
        if (beside > (required ? 0 : opponents->fewest))
          proposals.push_back({pod, MeasureOf(*rule), int64_t{beside} * rule->weight});
      }
    }
  }

 private:
  bool include_preferred_;
};

}  // namespace

void ParseRemovePodsViolatingInterPodAntiAffinity(const document::Value& args,
                                                  StrategyConfig& config) {
  ReadRuleArguments(args, config);
  config.make = CopiesOf(InterPodAntiAffinity(args));
}

}  // namespace rebalancer::strategies
