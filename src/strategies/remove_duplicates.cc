#include <algorithm>

#include "pod_status.h"
#include "rebalancer/strategies/arguments.h"
#include "replicas.h"

namespace rebalancer::strategies {
namespace {

// Proposes the pods of nodes that hold more than an even share of their workload.
class RemoveDuplicates : public Strategy {
 public:
  explicit RemoveDuplicates(const document::Value& args)
      : excluded_kinds_(args["excludeOwnerKinds"].Strings()) {}

  void Propose(const Context& context, const cluster::Workload& workload,
               std::vector<Proposal>& proposals) const override {
    if (workload.census.Total(cluster::Counting::kLive) < 2 || !Covers(workload)) return;
    const cluster::NodeIndex& nodes = context.cluster.nodes();
    ForEachReplica(
        workload, nodes.ByNode(),
        [&](const cluster::Pod& pod, const cluster::DomainCounts& counts, int32_t replicas,
            bool /*others*/) {
          if (counts.Beside(pod.node) < 2) return;
          const int usable =
              nodes.DomainsOf(nodes.ByNode(), nodes.UsableBy(*pod.spec().node_rules)).count;
          if (usable == 0) return;
          const int32_t excess = counts.Beside(pod.node) - cluster::EvenShare(replicas, usable);
          if (excess > 0) proposals.push_back({&pod, Measure::kNodeSharing, excess});
        });
  }

  void AddCosts(const Context& context, const cluster::Pod& pod,
                std::vector<PlacementCost>& costs) const override {
    if (!Covers(*pod.workload)) return;
    costs.push_back(SharedDomains(Measure::kNodeSharing, pod, context.cluster.nodes().ByNode()));
    costs.back().counts_duplicates = true;
  }

 private:
  bool Covers(const cluster::Workload& workload) const {
    return workload.HasReplicas() && !IsExcluded(workload, excluded_kinds_);
  }

  std::vector<std::string> excluded_kinds_;
};

}  // namespace

void ParseRemoveDuplicates(const document::Value& args, StrategyConfig& config) {
  ReadNamespaces(args, config.scope);
  config.tendency = Tendency::kSpreads;
  config.make = CopiesOf(RemoveDuplicates(args));
}

}  // namespace rebalancer::strategies
