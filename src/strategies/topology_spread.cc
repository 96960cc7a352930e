#include <algorithm>
#include <array>
#include <map>

#include "rebalancer/strategies/arguments.h"
#include "rebalancer/strategies/declared_rules.h"

namespace rebalancer::strategies {
namespace {

using cluster::Strictness;

// Proposes the pods that stand in a domain beyond maxSkew of one of their own constraints.
class TopologySpread : public Strategy {
 public:
  explicit TopologySpread(const document::Value& args) {
    static constexpr auto kKinds = std::to_array<document::Choice<Strictness>>(
        {{"DoNotSchedule", Strictness::kRequired}, {"ScheduleAnyway", Strictness::kPreferred}});
    for (const document::Value& item : args["constraints"].Items()) {
      if (const auto kind = item.Enum(kKinds)) kinds_.push_back(*kind);
    }
    if (kinds_.empty()) kinds_ = {Strictness::kRequired};
    if (args["topologyBalanceNodeFit"].Bool() == false) {
      args["topologyBalanceNodeFit"].Warn("has no effect: every landing is simulated");
    }
  }

  void Propose(const Context& /*context*/, const cluster::Workload& workload,
               std::vector<Proposal>& proposals) const override {
    struct Skew {
      cluster::DomainCounts counts;
      int32_t allowed;
    };
    std::map<const cluster::SpreadRule*, Skew> skews;
    for (const cluster::Pod* pod : workload.pods) {
      if (!pod->live()) continue;
      for (const cluster::SpreadRule* rule : pod->rules->spread) {
        if (std::ranges::count(kinds_, rule->strictness) == 0) continue;
        if (!CountsFor(*pod, *rule->counted) || !rule->eligible->nodes->Contains(pod->node))
          continue;
        auto skew = skews.find(rule);
        if (skew == skews.end()) {
          cluster::DomainCounts counts =
              rule->counted->census.Within(*rule->eligible, cluster::Counting::kLasting);
          const int32_t allowed = rule->Floor(counts) + rule->max_skew;
          skew = skews.emplace(rule, Skew{std::move(counts), allowed}).first;
        }
        const int32_t excess = skew->second.counts.Beside(pod->node) - skew->second.allowed;
        if (excess > 0) proposals.push_back({pod, MeasureOf(*rule), excess});
      }
    }
  }

 private:
  std::vector<Strictness> kinds_;
};

}  // namespace

void ParseRemovePodsViolatingTopologySpreadConstraint(const document::Value& args,
                                                      StrategyConfig& config) {
  ReadRuleArguments(args, config);
  config.make = CopiesOf(TopologySpread(args));
}

}  // namespace rebalancer::strategies
