#include <limits>

#include "rebalancer/strategies/arguments.h"
#include "replicas.h"

namespace rebalancer::strategies {
namespace {

// Proposes the pods of zones that hold over maxSkew more than the emptiest zone they could use.
class RemoveZoneImbalance : public Strategy {
 public:
  explicit RemoveZoneImbalance(const document::Value& args)
      : key_(args["topologyKey"].String().value_or(std::string(cluster::kZoneKey))),
        max_skew_(args["maxSkew"].Int(1, std::numeric_limits<int32_t>::max()).value_or(1)) {
    if (key_.empty()) args["topologyKey"].Error("must not be empty");
  }

  void Propose(const Context& context, const cluster::Workload& workload,
               std::vector<Proposal>& proposals) const override {
    if (workload.census.Total(cluster::Counting::kLive) <= max_skew_ || !workload.HasReplicas())
      return;
    const cluster::NodeIndex& nodes = context.cluster.nodes();
    const cluster::Topology& zones = nodes.TopologyOf(key_);
    const cluster::NodeRules* rules = nullptr;
    std::optional<int32_t> emptiest;
    ForEachReplica(
        workload, zones,
        [&](const cluster::Pod& pod, const cluster::DomainCounts& counts, int32_t /*replicas*/,
            bool others) {
          if (std::exchange(rules, pod.spec().node_rules.get()) != pod.spec().node_rules.get() ||
              others) {
            const cluster::Domains& usable = nodes.DomainsOf(zones, nodes.UsableBy(*rules));
            emptiest = usable.count > 0 ? std::optional(counts.Min(usable)) : std::nullopt;
          }
          const int64_t excess = emptiest ? counts.Beside(pod.node) - *emptiest - max_skew_ : 0;
          if (excess > 0) proposals.push_back({&pod, Measure::kZoneSharing, excess});
        });
  }

  void AddCosts(const Context& context, const cluster::Pod& pod,
                std::vector<PlacementCost>& costs) const override {
    if (!pod.workload->HasReplicas()) return;
    costs.push_back(
        SharedDomains(Measure::kZoneSharing, pod, context.cluster.nodes().TopologyOf(key_)));
  }

 private:
  std::string key_;
  int64_t max_skew_;
};

}  // namespace

void ParseRemoveZoneImbalance(const document::Value& args, StrategyConfig& config) {
  config.scope = ReadScope(args);
  config.tendency = Tendency::kSpreads;
  config.make = CopiesOf(RemoveZoneImbalance(args));
}

}  // namespace rebalancer::strategies
