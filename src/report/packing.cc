#include <algorithm>
#include <map>
#include <ostream>

#include <fmt/format.h>

#include "formats.h"
#include "rebalancer/report/table.h"

namespace rebalancer::report {
namespace {

struct NodeRow {
  std::string_view name;
  const planner::NodeVerdict* verdict;  // Null without ConsolidateNodes.
  const analysis::NodeBalance* before;
  const analysis::NodeBalance* after;

  bool freed() const { return verdict != nullptr && !verdict->hold; }
};

double CoresOf(int64_t millicores) { return static_cast<double>(millicores) / 1000; }

std::string Gibibytes(int64_t bytes) {
  return fmt::format("{:.0f}Gi", static_cast<double>(bytes) / (1 << 30));
}

// Freed ones first. A node that came or went during a run is left out.
std::vector<NodeRow> NodeRowsOf(const analysis::CycleReport& cycle) {
  const planner::PackingVerdicts& packing = cycle.plan.packing;
  std::vector<NodeRow> rows;
  if (packing.nodes.empty() && packing.pending_pods.empty()) return rows;
  std::map<std::string_view, const analysis::NodeBalance*> after;
  for (const analysis::NodeBalance& node : cycle.after.node_loads) after[*node.name] = &node;
  for (const analysis::NodeBalance& node : cycle.before.node_loads) {
    const auto verdict = packing.nodes.find(*node.name);
    if (after.contains(*node.name))
      rows.push_back({*node.name, verdict != packing.nodes.end() ? &verdict->second : nullptr,
                      &node, after[*node.name]});
  }
  std::ranges::stable_partition(rows, &NodeRow::freed);
  return rows;
}

void DescribeNodeRow(const NodeRow& row, Tree& tree) {
  tree.Field("name", row.name);
  for (const auto& [key, load] : {std::pair("before", row.before), {"after", row.after}}) {
    tree.Object(key, [&, load = load] {
      tree.Field("cpuPercent", load->cpu);
      tree.Field("memoryPercent", load->memory);
      tree.Field("pods", load->pods);
    });
  }
  if (row.verdict == nullptr) return;
  const planner::NodeVerdict& verdict = *row.verdict;
  tree.Field("cores", CoresOf(verdict.millicores));
  tree.Field("memoryBytes", verdict.memory_bytes);
  if (verdict.price) tree.Field("price", *verdict.price);
  tree.Field("freed", row.freed());
  if (!verdict.hold) return tree.Field("moves", verdict.moves);
  DescribeHold(*verdict.hold, tree);
  std::vector<std::string> names;
  names.reserve(verdict.kept_by.size());
  for (const auto& pod : verdict.kept_by) names.push_back(pod->FullName());
  tree.Values("keptBy", names);
}

void PrintNodes(const analysis::CycleReport& cycle, const Style& style, std::ostream& out) {
  std::vector<NodeRow> rows = NodeRowsOf(cycle);
  std::erase_if(rows, [](const NodeRow& row) {
    return row.verdict == nullptr && row.before->pods == row.after->pods &&
           row.before->cpu == row.after->cpu;
  });
  Table table(style, {"NODE", "SIZE", "CPU", "MEMORY", "VERDICT"}, 2 * Table::kShortLength);
  for (const NodeRow& row : rows) {
    if (table.full()) break;
    std::vector<std::string> cells = {
        std::string(row.name), "-", fmt::format("{}% -> {}%", row.before->cpu, row.after->cpu),
        fmt::format("{}% -> {}%", row.before->memory, row.after->memory), "-"};
    std::vector<std::string> names;
    if (const planner::NodeVerdict* verdict = row.verdict) {
      cells[1] = fmt::format("{:g} cores, {}", CoresOf(verdict->millicores),
                             Gibibytes(verdict->memory_bytes));
      if (verdict->price) cells[1] += fmt::format(", price {:g}", *verdict->price);
      cells[4] =
          verdict->hold ? "stays: " + verdict->hold->detail
          : verdict->moves > 0
              ? fmt::format("{}freed by {}", cycle.plan.packing.would_move ? "would be " : "",
                            Count(verdict->moves, "move"))
              : "empty already";
      for (const auto& pod : verdict->kept_by) names.push_back(pod->FullName());
    }
    table.Add(std::move(cells), row.freed() ? Tone::kGood : Tone::kPlain,
              Several({names.begin(), names.end()}, style));
  }
  table.Write(out, rows.size());
}

void PrintPendingPods(const planner::PackingVerdicts& packing, const Style& style,
                      std::ostream& out) {
  Table table(style, {"PENDING POD", "ROOM", "TO UNBLOCK"});
  for (const auto& [name, verdict] : packing.pending_pods) {
    if (table.full()) break;
    if (verdict.hold) {
      table.Add({name, "none: " + verdict.hold->detail, verdict.hold->remedy}, Tone::kWarning);
      continue;
    }
    std::vector<std::string> moves;
    moves.reserve(verdict.moves.size());
    for (const planner::Move& move : verdict.moves)
      moves.push_back(fmt::format("{} to {}", move.pod->FullName(), *move.to.front()));
    table.Add({name, fmt::format("on {}, by {}", *verdict.node, Count(moves.size(), "move")), "-"},
              Tone::kGood, Several({moves.begin(), moves.end()}, style));
  }
  table.Write(out, packing.pending_pods.size());
}

}  // namespace

std::vector<std::string> SummarizePacking(const analysis::CycleReport& cycle) {
  const planner::PackingVerdicts& packing = cycle.plan.packing;
  std::vector<std::string> lines;
  const char* verb = packing.would_move ? "would be" : cycle.results ? "were" : "are";
  planner::NodeVerdict freed;
  size_t nodes = 0;
  for (const auto& [name, verdict] : packing.nodes) {
    if (verdict.moves == 0) continue;
    ++nodes;
    freed.millicores += verdict.millicores;
    freed.memory_bytes += verdict.memory_bytes;
    freed.moves += verdict.moves;
    if (verdict.price) freed.price = freed.price.value_or(0) + *verdict.price;
  }
  if (nodes > 0) {
    lines.push_back(
        fmt::format("Nodes that {} freed: {}, with {:g} cores and {} of memory{}, by {}.", verb,
                    nodes, CoresOf(freed.millicores), Gibibytes(freed.memory_bytes),
                    freed.price ? fmt::format(" at a price of {:g}", *freed.price) : "",
                    Count(freed.moves, "move")));
  }
  if (!packing.pending_pods.empty()) {
    lines.push_back(
        fmt::format("Pending pods that {} given room: {} of {}.", verb,
                    std::ranges::count_if(packing.pending_pods,
                                          [](const auto& entry) { return !entry.second.hold; }),
                    packing.pending_pods.size()));
  }
  if (packing.stopped)
    lines.push_back(fmt::format("Packing is stopped: {}.", packing.stopped->detail));
  if (packing.would_move) {
    lines.emplace_back(
        "ConsolidateNodes and MakeRoomForPendingPods move nothing without steering: set "
        "rebalancer.steer, and apply manifests/steering.");
  }
  return lines;
}

void DescribePacking(const Digest& digest, Tree& tree) {
  const planner::PackingVerdicts& packing = digest.cycle.plan.packing;
  const auto describe_move = [&](const planner::Move& move) { DescribeMove(move, tree); };
  if (packing.would_move) tree.Objects("movesWithSteering", *packing.would_move, describe_move);
  const std::vector<NodeRow> rows = NodeRowsOf(digest.cycle);
  if (rows.empty()) return;
  tree.Objects("nodes", rows, [&](const NodeRow& row) { DescribeNodeRow(row, tree); });
  tree.Objects("pendingPods", packing.pending_pods, [&](const auto& entry) {
    const auto& [name, verdict] = entry;
    tree.Field("pod", name);
    if (verdict.hold) return DescribeHold(*verdict.hold, tree);
    tree.Field("node", verdict.node);
    tree.Objects("moves", verdict.moves, describe_move);
  });
}

void PrintPacking(const Digest& digest, const Style& style, std::ostream& out) {
  const planner::PackingVerdicts& packing = digest.cycle.plan.packing;
  if (const auto& moves = packing.would_move) {
    Table table(style, {"WOULD MOVE, WITH STEERING", "FROM", "TO"});
    for (size_t i = 0; i < moves->size() && !table.full(); ++i)
      table.Add({(*moves)[i].pod->FullName(), *(*moves)[i].from, *(*moves)[i].to.front()});
    table.Write(out, moves->size());
  }
  PrintNodes(digest.cycle, style, out);
  PrintPendingPods(packing, style, out);
}

}  // namespace rebalancer::report
