#include "packing/node_task.h"

#include <algorithm>

#include <fmt/format.h>

#include "evaluation/spare_nodes.h"

namespace rebalancer::planner {

const cluster::Pod* FindCurrent(const cluster::Cluster& cluster, const cluster::PodRecord& pod) {
  const PodRef current = cluster.store().FindPod(pod.ns(), pod.name);
  return current != nullptr && current->uid == pod.uid ? cluster.FindPod(*current) : nullptr;
}

int32_t MostTogetherAtAll(const cluster::Pod& pod) {
  int32_t most = pod.workload->ReplicasOf(pod).Total(cluster::Counting::kLive) - 1;
  for (const cluster::AffinityRule* rule : pod.rules->affinity) {
    if (rule->pull == cluster::Pull::kAntiAffinity &&
        rule->strictness == cluster::Strictness::kRequired && rule->targets_carriers)
      most = 1;
  }
  return pod.spec().host_ports.empty() ? std::max(most, 1) : 1;
}

std::optional<Hold> CheckReceiver(const Rehearsal& rehearsal, const Decision& decision,
                                  cluster::NodeId node, int32_t most_together) {
  const cluster::Cluster& cluster = rehearsal.cluster();
  const auto& options = rehearsal.reason().by->config->consolidation;
  const auto hold = [&](std::string_view what) {
    return Hold{HoldReason::kWouldBreakRule,
                fmt::format("{} would {}", cluster.nodes().NameOf(node), what), "add room"};
  };
  if (options && !StaysWithinTargets(cluster, *options, *decision.spec, node))
    return hold("pass targetThresholds");
  if (decision.pod->workload->ReplicasOf(*decision.pod).On(node, cluster::Counting::kLive) >=
      most_together)
    return hold("have more than an even share of its replicas");
  return std::nullopt;
}

void Reserve(const cluster::Pod& pod, cluster::NodeId node, cluster::Trial& trial) {
  trial.SetState(
      pod, {.node = node, .presence = cluster::Presence::kExpected, .identity = pod.identity});
}

Hold AlreadyMoved() {
  return {HoldReason::kNodeCannotBeEmptied, "it takes pods that this run moves", "run again"};
}

}  // namespace rebalancer::planner
