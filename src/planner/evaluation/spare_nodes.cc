#include "evaluation/spare_nodes.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace rebalancer::planner {

bool IsEmpty(const cluster::Cluster& cluster, cluster::NodeId node) {
  return std::ranges::none_of(cluster.load(node).pods,
                              [](const cluster::Pod* pod) { return OccupiesNode(*pod); });
}

bool IsOpen(const cluster::NodeRecord& node) {
  return node.ready && !node.cordoned && !node.leaving && !node.fenced_until;
}

std::optional<Hold> WhyNodeMustStay(const strategies::Context& context,
                                    const strategies::Consolidation& options,
                                    cluster::NodeId node) {
  const cluster::NodeIndex& nodes = context.cluster.nodes();
  const cluster::NodeRecord& record = nodes[node];
  using enum HoldReason;
  if (!record.ready) return Hold{kUnsettledNode, "it is not Ready", "mend or remove the node"};
  if (!context.visible.Contains(node) || !nodes.Matching(options.nodes).Contains(node))
    return Hold{kProtected, "it is outside the nodeSelector", "widen the selector"};
  if (!record.keep_annotation.empty())
    return Hold{kProtected, fmt::format("it is annotated {}", record.keep_annotation),
                "remove the annotation"};
  if (api::Find(record.labels, "node-role.kubernetes.io/control-plane") != nullptr)
    return Hold{kProtected, "it runs the control plane", "none needed"};
  return std::nullopt;
}

int64_t Headroom(const cluster::Cluster& cluster, const strategies::Consolidation& options,
                 cluster::NodeId node, const std::string& resource) {
  const cluster::NodeRecord& record = cluster.nodes()[node];
  const cluster::NodeLoad& load = cluster.load(node);
  const bool is_slots = resource == "pods";
  int64_t most = is_slots ? record.max_pods : record.allocatable.Of(resource);
  if (const auto target = options.target_percents.find(resource);
      target != options.target_percents.end())
    most = static_cast<int64_t>(std::floor(static_cast<double>(most) * target->second / 100));
  return most - (is_slots ? std::ssize(load.pods) : load.requested.Of(resource));
}

int64_t RequestOf(const cluster::PodSpec& spec, std::string_view resource) {
  return resource == "pods" ? 1 : spec.resources.demand.requests.Of(resource);
}

bool StaysWithinTargets(const cluster::Cluster& cluster, const strategies::Consolidation& options,
                        const cluster::PodSpec& spec, cluster::NodeId node) {
  return std::ranges::all_of(options.target_percents, [&](const auto& target) {
    return RequestOf(spec, target.first) <= Headroom(cluster, options, node, target.first);
  });
}

cluster::NodeSet FindSpareNodes(const strategies::Context& context,
                                const std::vector<ActiveStrategy>& strategies) {
  const cluster::NodeIndex& nodes = context.cluster.nodes();
  cluster::NodeSet spare = cluster::NodeSet::None(nodes.size());
  for (const ActiveStrategy& active : strategies) {
    const auto& options = active.config->consolidation;
    if (!options) continue;
    const cluster::Topology& zones = nodes.TopologyOf(cluster::kZoneKey);
    std::vector<cluster::NodeId> empty;
    std::vector<bool> zone_is_in_use(zones.size());
    int64_t in_use = 0;
    for (cluster::NodeId node = 0; node < nodes.size(); ++node) {
      if (IsEmpty(context.cluster, node) && !WhyNodeMustStay(context, *options, node)) {
        empty.push_back(node);
      } else if (IsOpen(nodes[node])) {
        zone_is_in_use[zones.domain_of[node]] = true;
        in_use += nodes.Matching(options->nodes).Contains(node) ? 1 : 0;
      }
    }
    for (const cluster::NodeId node : empty) {
      const bool stays = IsOpen(nodes[node]) &&
                         (in_use < options->min_nodes || !zone_is_in_use[zones.domain_of[node]]);
      if (stays) {
        zone_is_in_use[zones.domain_of[node]] = true;
        ++in_use;
      } else {
        spare.Add(node);
      }
    }
  }
  return spare;
}

void DeferToConsolidation(const cluster::Cluster& cluster, const strategies::Consolidation& options,
                          const cluster::Pod& pod, std::vector<strategies::PlacementCost>& costs) {
  const auto is_avoided = [&cluster, &options, &spec = pod.spec(),
                           origin = pod.node](cluster::NodeId node) {
    return node != origin && (cluster.nodes().spare().Contains(node) ||
                              !StaysWithinTargets(cluster, options, spec, node));
  };
  // Consolidation never leaves a workload on one node, so it would not undo that repair.
  const cluster::Census& replicas = pod.workload->ReplicasOf(pod);
  const bool on_one_node =
      replicas.On(pod.node, cluster::Counting::kLive) == replicas.Total(cluster::Counting::kLive);
  for (strategies::PlacementCost& cost : costs) {
    if (cost.counts_duplicates ? on_one_node : cost.measure != strategies::Measure::kOverusedNodes)
      continue;
    int64_t at_origin = 0;
    cost.read({&pod.node, 1}, {&at_origin, 1});
    cost.read = [read = std::move(cost.read), is_avoided, at_origin](
                    std::span<const cluster::NodeId> nodes, std::span<int64_t> readings) {
      read(nodes, readings);
      for (size_t i = 0; i < nodes.size(); ++i) {
        if (readings[i] < at_origin && is_avoided(nodes[i])) readings[i] = at_origin;
      }
    };
  }
  costs.emplace_back(strategies::Measure::kUnderusedNodes,
                     [is_avoided](cluster::NodeId node) { return is_avoided(node) ? 1 : 0; });
}

}  // namespace rebalancer::planner
