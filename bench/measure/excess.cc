#include "measure/excess.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

namespace rebalancer::bench {
namespace {

std::map<std::string, int> NodesByName(const Layout& layout) {
  std::map<std::string, int> nodes;
  for (const Node& node : layout.nodes) nodes.emplace(node.name, nodes.size());
  return nodes;
}

// The fewest moves that lead from one layout to the other.
size_t NetMoves(const Layout& start, const Layout& end) {
  size_t moves = 0;
  for (size_t i = 0; i < start.workloads.size(); ++i) {
    std::map<int, int> gained;
    for (const Replica& replica : start.workloads[i].replicas) --gained[replica.node];
    for (const Replica& replica : end.workloads[i].replicas)
      moves += ++gained[replica.node] > 0 ? 1 : 0;
  }
  return moves;
}

}  // namespace

Layout AfterPlan(Layout layout, const e2e::Json& moves) {
  const std::map<std::string, int> nodes = NodesByName(layout);
  std::map<std::string, Replica*> replicas;
  for (Workload& workload : layout.workloads) {
    for (Replica& replica : workload.replicas)
      replicas[workload.ns + "/" + replica.name] = &replica;
  }
  for (const e2e::Json& move : moves)
    replicas.at(move.at("pod"))->node = nodes.at(move.at("to").at(0));
  return layout;
}

Layout AsObserved(Layout layout, const std::vector<e2e::PodState>& pods) {
  const std::map<std::string, int> nodes = NodesByName(layout);
  std::map<std::string, Workload*> by_owner;
  for (Workload& workload : layout.workloads) {
    workload.replicas.clear();
    by_owner[workload.ns + "/" + OwnerName(workload)] = &workload;
  }
  for (const e2e::PodState& pod : pods) {
    if (!pod.live() || pod.node.empty()) continue;
    const std::string id = pod.id();
    by_owner.at(id.substr(0, id.rfind('-')))->replicas.push_back({pod.name, nodes.at(pod.node)});
  }
  return layout;
}

std::string ShareRemoved(const Layout& start, const Layout& end, size_t moves) {
  const Excess before = RemovableExcess(start);
  const Excess after = RemovableExcess(end);
  const auto removed = [](int64_t was, int64_t is) { return 100 - 100.0 * is / was; };
  return fmt::format(
      "{:.1f}% of the excess ({:.1f}% in zones, {:.1f}% on nodes) and waste {}; of the {} left, {} "
      "are "
      "duplicates of workloads that spread by zone alone",
      removed(before.of_zones + before.of_nodes, after.of_zones + after.of_nodes),
      removed(before.of_zones, after.of_zones), removed(before.of_nodes, after.of_nodes),
      moves - NetMoves(start, end), after.of_zones + after.of_nodes,
      after.of_nodes_under_zone_spread);
}

}  // namespace rebalancer::bench
