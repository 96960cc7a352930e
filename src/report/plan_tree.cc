#include <ranges>

#include "formats.h"

namespace rebalancer::report {
namespace {

void DescribeFigures(const Figures& figures, Tree& tree) {
  tree.Field("zoneExcess", figures.zone_excess);
  tree.Field("nodeExcess", figures.node_excess);
  tree.Field("workloadsInOneZone", figures.in_one_zone);
  tree.Field("workloadsOnOneNode", figures.on_one_node);
  tree.Field("singleReplicaWorkloads", figures.single_replicas);
}

void DescribePlacement(std::string_view key, const analysis::WorkloadBalance* workload,
                       const analysis::Balance& balance, Exposure exposure, Tree& tree) {
  if (workload == nullptr) return;
  tree.Object(key, [&] {
    tree.Field("replicas", workload->replicas);
    tree.Object("zones", [&] {
      for (size_t zone = 0; zone < balance.zones.size(); ++zone) {
        if (workload->by_zone[zone] > 0) tree.Field(balance.zones[zone], workload->by_zone[zone]);
      }
    });
    tree.Field("nodes", workload->by_node.size());
    tree.Field("zoneExcess", workload->zone_excess);
    tree.Field("nodeExcess", workload->node_excess);
    if (exposure != Exposure::kNone)
      tree.Field("lostWith", exposure == Exposure::kNode ? "node" : "zone");
  });
}

void DescribeResult(const analysis::MoveResult& result, Tree& tree) {
  if (result.landed.empty()) {
    tree.Field("landed", std::nullopt);
  } else {
    tree.Field("landed", result.landed);
  }
  tree.Field("outcome", NameOf(result.outcome));
}

}  // namespace

void DescribeMove(const planner::Move& move, Tree& tree) {
  tree.Field("pod", move.pod->FullName());
  tree.Field("workload", move.workload.text());
  tree.Field("strategy", move.strategy);
  tree.Field("profile", move.profile);
  tree.Field("why", PurposeOf(move));
  tree.Field("method", NameOf(move.method));
  tree.Field("steered", move.steered);
  if (move.of_replacement) tree.Field("ofReplacement", true);
  tree.Field("from", move.from);
  tree.Values("to", move.to);
  tree.Field("possibleLandings", move.possible_landings);
  tree.Field("confidence", move.confidence);
  if (!move.allowance) return;
  tree.Object("budget", [&] {
    tree.Field("name", move.allowance->budget);
    tree.Field("allows", move.allowance->disruptions);
  });
}

void DescribeHold(const planner::Hold& hold, Tree& tree) {
  tree.Field("reason", NameOf(hold.reason));
  tree.Field("detail", hold.detail);
  tree.Field("remedy", hold.remedy);
}

void DescribeAftermath(const analysis::Aftermath* aftermath, Tree& tree) {
  if (aftermath == nullptr) return;
  tree.Object("whatIf", [&] {
    tree.Values("changes", aftermath->changes);
    tree.Objects("rescheduled", aftermath->rescheduled, [&](const auto& one) {
      tree.Field("pod", one.pod->FullName());
      tree.Field("to", one.to);
    });
    tree.Objects("pending", aftermath->pending, [&](const auto& one) {
      tree.Field("pod", one.pod->FullName());
      tree.Field("detail", one.why);
    });
    tree.Objects("lost", aftermath->lost,
                 [&](const auto& pod) { tree.Field("pod", pod->FullName()); });
  });
}

void DescribePlan(const Digest& digest, Tree& tree) {
  const analysis::CycleReport& cycle = digest.cycle;
  const planner::Plan& plan = cycle.plan;
  tree.Object("summary", [&] {
    tree.Field("cluster", cycle.origin.cluster_name);
    tree.Field("serverVersion", cycle.origin.server_version);
    tree.Field("scheduler", cycle.scheduler);
    tree.Field("nodes", cycle.before.nodes);
    tree.Field("zones", digest.zones);
    tree.Field("pods", cycle.before.pods);
    tree.Field("moves", plan.moves.size());
    tree.Field("held", plan.held.size());
    tree.Object("before", [&] { DescribeFigures(digest.before, tree); });
    tree.Object("after", [&] { DescribeFigures(digest.after, tree); });
  });
  tree.Values("notices", digest.notices);
  DescribeAftermath(digest.view.what_if, tree);
  tree.Objects("moves", std::views::iota(size_t{0}, plan.moves.size()), [&](size_t i) {
    DescribeMove(plan.moves[i], tree);
    if (cycle.results) DescribeResult((*cycle.results)[i], tree);
  });
  DescribePacking(digest, tree);
  tree.Objects("held", plan.held, [&](const planner::HeldPod& held) {
    tree.Field("pod", held.pod->FullName());
    tree.Field("workload", held.workload.text());
    tree.Field("strategy", held.strategy);
    DescribeHold(*held.hold, tree);
  });
  tree.Objects("workloads", digest.workloads, [&](const WorkloadDigest& workload) {
    tree.Field("workload", workload.key);
    tree.Field("name", workload.name);
    if (workload.before != nullptr) tree.Field("kind", workload.before->kind);
    DescribePlacement("before", workload.before, cycle.before, workload.exposure_before, tree);
    DescribePlacement("after", workload.after, cycle.after, workload.exposure_after, tree);
  });
  tree.Objects("shortages", digest.shortages, [&](const Shortage& shortage) {
    tree.Field("zone", shortage.zone);
    tree.Field("lacks", shortage.has_nodes ? "room" : "nodes");
    tree.Objects("workloads", shortage.workloads,
                 [&](const WorkloadDigest* workload) { tree.Field("name", workload->name); });
    tree.Field("constraint", SpreadConstraintFor(digest));
  });
}

Status WritePlan(const PlanView& plan, const Style& style, std::ostream& out) {
  const Digest digest(plan);
  if (style.format == Format::kTable) {
    PrintPlan(digest, style, out);
    return absl::OkStatus();
  }
  if (style.format == Format::kHtml) return WritePage(digest, out);
  Tree tree(style.format, out);
  DescribePlan(digest, tree);
  return tree.Finish();
}

}  // namespace rebalancer::report
