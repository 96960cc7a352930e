#include "measure/excess.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

namespace rebalancer::bench {
namespace {

Layout After(Layout layout, const e2e::Json& moves) {
  std::map<std::string, int> nodes;
  for (const Node& node : layout.nodes) nodes.emplace(node.name, nodes.size());
  std::map<std::string, Workload*> workloads;
  for (Workload& workload : layout.workloads) {
    const char* kind = workload.owner == Owner::kDeployment ? "ReplicaSet" : "StatefulSet";
    workloads[fmt::format("{}/{}/{}", workload.ns, kind, OwnerName(workload))] = &workload;
  }
  for (const e2e::Json& move : moves) {
    std::vector<Replica>& replicas = workloads.at(move.at("workload"))->replicas;
    const auto moved = std::ranges::find(replicas, nodes.at(move.at("from")), &Replica::node);
    replicas.at(moved - replicas.begin()).node =
        nodes.at(move.value("landed", move.at("to").at(0)));
  }
  return layout;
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

std::string ShareRemoved(const Layout& start, const e2e::Json& moves) {
  const Layout end = After(start, moves);
  const Excess before = RemovableExcess(start);
  const Excess after = RemovableExcess(end);
  const auto removed = [](int64_t was, int64_t is) { return 100 - 100.0 * is / was; };
  return fmt::format(
      "{:.1f}% of the excess ({:.1f}% in zones, {:.1f}% on nodes) and waste {}; of the {} left, {} "
      "are "
      "duplicates of workloads that spread by zone alone",
      removed(before.of_zones + before.of_nodes, after.of_zones + after.of_nodes),
      removed(before.of_zones, after.of_zones), removed(before.of_nodes, after.of_nodes),
      moves.size() - NetMoves(start, end), after.of_zones + after.of_nodes,
      after.of_nodes_under_zone_spread);
}

}  // namespace rebalancer::bench
