#include "packing/fences.h"

#include <algorithm>

#include "evaluation/spare_nodes.h"
#include "packing/node_task.h"

namespace rebalancer::planner {

bool IsKeptEmpty(const strategies::Context& context, cluster::NodeId node) {
  const cluster::NodeRecord& record = context.cluster.nodes()[node];
  return record.fenced_until > context.now && record.keep_annotation.empty() &&
         IsEmpty(context.cluster, node);
}

cluster::NodeSet FindNeededNodes(const Evaluator& evaluator, const Ledger& ledger) {
  const scheduler::Scheduler& scheduler = evaluator.scheduler();
  const cluster::NodeIndex& nodes = scheduler.cluster().nodes();
  cluster::NodeSet needed = cluster::NodeSet::None(nodes.size());
  cluster::NodeSet fenced = needed;
  for (const cluster::NodeId node : nodes.tainted()) {
    if (nodes[node].fenced_until && nodes[node].ready && !nodes[node].leaving) fenced.Add(node);
  }
  if (fenced.empty()) return needed;
  cluster::Trial trial(scheduler.cluster());
  const auto& waiting = scheduler.cluster().waiting_pods();
  std::vector<const cluster::Pod*> pods(waiting.begin(), waiting.end());
  std::ranges::sort(pods, cluster::PodOrder(), &cluster::Pod::record);
  for (const cluster::Pod* pod : pods) {
    // Our own replacement may only be waiting for its victim to go.
    if (!pod->record->IsUnschedulable() || ledger.HasOpenCommand(pod->workload->id) ||
        pod->workload->traits->one_on_each_node ||
        scheduler.config().Find(*pod->spec().scheduler_name) == nullptr)
      continue;
    cluster::NodeSet fitting =
        scheduler.Filter(scheduler::Incoming::Like(*pod), scheduler::Waiver::kTransientTaints)
            .nodes();
    const std::vector<cluster::NodeId> choices = (fitting &= fenced).Members();
    if (choices.empty()) continue;
    const cluster::NodeId node =
        std::ranges::max(choices, {}, [&](cluster::NodeId one) { return needed.Contains(one); });
    needed.Add(node);
    Reserve(*pod, node, trial);
  }
  return needed;
}

}  // namespace rebalancer::planner
