#include <algorithm>
#include <array>
#include <map>
#include <ostream>

#include <fmt/format.h>

#include "formats.h"
#include "rebalancer/report/table.h"

namespace rebalancer::report {
namespace {

using analysis::Explanation;
using analysis::NodeExplanation;

struct Timing {
  const char* name;
  const char* scored;
};

Timing TimingOf(const Explanation& explanation) {
  constexpr std::array<Timing, 3> kTimings = {{
      {"VictimTerminating", "its replacement, while this pod is still terminating"},
      {"VictimGone", "its replacement, after this pod has gone"},
      {"VictimRunning", "its replacement, started while this pod still runs"},
  }};
  if (!explanation.timing) return {"Pending", "the pod itself"};
  return kTimings[static_cast<size_t>(*explanation.timing)];
}

const char* VerdictOf(const planner::Move* move, const planner::Hold* hold, bool bound) {
  if (move != nullptr) return "Move";
  if (hold != nullptr) return "Held";
  return bound ? "NotProposed" : "Pending";
}

void DescribeNode(const NodeExplanation& node, Tree& tree) {
  tree.Field("name", node.name);
  tree.Field("zone", node.zone);
  tree.Field("feasible", node.scores.has_value());
  tree.Values("reasons", node.reasons);
  tree.Object("scores", [&] {
    for (size_t plugin = 0; node.scores && plugin < scheduler::kPluginCount; ++plugin) {
      if (const auto score = node.scores->weighted[plugin])
        tree.Field(NameOf(static_cast<scheduler::Plugin>(plugin)), *score);
    }
  });
  tree.Field("total", node.scores ? node.scores->total : 0);
  tree.Field("chance", node.chance);
}

void DescribePod(const Explanation& explanation, Tree& tree) {
  const cluster::PodRecord& pod = *explanation.pod;
  const auto& [proposed_by, move, hold] = explanation.opinion;
  tree.Field("pod", pod.FullName());
  if (pod.bound) tree.Field("node", pod.node_name);
  tree.Field("verdict", VerdictOf(move ? &*move : nullptr, hold ? &*hold : nullptr, pod.bound));
  tree.Values("proposedBy", proposed_by);
  if (move) tree.Object("move", [&] { DescribeMove(*explanation.opinion.move, tree); });
  if (hold) tree.Object("hold", [&] { DescribeHold(*explanation.opinion.hold, tree); });
  if (explanation.unknown) tree.Field("cannotTell", explanation.unknown->what);
  tree.Field("timing", TimingOf(explanation).name);
  tree.Field("sampled", explanation.sampled);
  tree.Field("preempts", explanation.preempts);
  tree.Objects("nodes", explanation.nodes, [&](const auto& node) { DescribeNode(node, tree); });
}

void PrintVerdict(const Explanation& explanation, const Style& style, std::ostream& out) {
  const cluster::PodRecord& pod = *explanation.pod;
  const auto& [proposed_by, move, hold] = explanation.opinion;
  const std::string subject = pod.FullName() + (pod.bound ? " on " + *pod.node_name : "");
  if (move) {
    WriteLine(out, style,
              fmt::format("{} would move{}, for {} (confidence {}).", subject,
                          move->to.empty() ? "" : " to " + DestinationOf(*move), PurposeOf(*move),
                          Percent(move->confidence)),
              Tone::kGood);
  } else if (hold) {
    WriteLine(out, style, fmt::format("{} stays: {}.", subject, hold->detail), Tone::kWarning);
    if (!hold->remedy.empty()) WriteLine(out, style, fmt::format("To unblock: {}.", hold->remedy));
  } else {
    WriteLine(out, style,
              subject + (pod.bound ? " stays: no strategy proposes it." : " waits for a node."),
              Tone::kStrong);
  }
  if (!proposed_by.empty())
    WriteLine(out, style, fmt::format("Proposed by {}.", fmt::join(proposed_by, ", ")));
  if (explanation.unknown) {
    WriteLine(out, style, fmt::format("We cannot predict it: {}.", explanation.unknown->what),
              Tone::kWarning);
  }
  if (explanation.nodes.empty()) return;
  WriteLine(out, style, fmt::format("The nodes are judged for {}.", TimingOf(explanation).scored));
  if (explanation.sampled)
    WriteLine(out, style, "The scheduler scores only a sample of them; CHANCE allows for that.");
  if (explanation.preempts)
    WriteLine(out, style, "None fits, so it might preempt pods of lower priority.", Tone::kWarning);
}

void PrintScores(const Explanation& explanation, const Style& style, std::ostream& out) {
  const auto end = std::ranges::find_if(explanation.nodes, [](const auto& n) { return !n.scores; });
  const std::span<const NodeExplanation> fitting(explanation.nodes.begin(), end);
  if (fitting.empty()) return;
  std::vector<std::string> headings = {"NODE", "ZONE", "CHANCE", "TOTAL"};
  std::vector<size_t> plugins;
  for (size_t plugin = 0; plugin < scheduler::kPluginCount; ++plugin) {
    if (!fitting[0].scores->weighted[plugin]) continue;
    plugins.push_back(plugin);
    headings.emplace_back(NameOf(static_cast<scheduler::Plugin>(plugin)));
  }
  Table table(style, headings, Table::kShortLength / 2);
  for (const NodeExplanation& node : fitting) {
    std::vector<std::string> cells = {*node.name, node.zone, Percent(node.chance),
                                      std::to_string(node.scores->total)};
    for (const size_t plugin : plugins)
      cells.push_back(std::to_string(node.scores->weighted[plugin].value_or(0)));
    table.Add(std::move(cells), node.chance > 0 ? Tone::kGood : Tone::kPlain);
  }
  table.Write(out, fitting.size());
}

void PrintRejected(const Explanation& explanation, const Style& style, std::ostream& out) {
  std::map<std::string, std::vector<std::string_view>> by_reason;
  for (const NodeExplanation& node : explanation.nodes) {
    if (!node.scores)
      by_reason[fmt::format("{}", fmt::join(node.reasons, ", "))].emplace_back(*node.name);
  }
  Table table(style, {"REJECTED: THE NODE", "NODES", "WHICH"});
  for (const auto& [reason, nodes] : by_reason)
    table.Add({reason, std::to_string(nodes.size()), Several(nodes, style)}, Tone::kWarning);
  table.Write(out, by_reason.size());
}

// What a plan does with one of a workload's pods.
struct Fate {
  const cluster::PodRecord* pod;
  std::string node;
  std::string zone;
  const planner::Move* move = nullptr;
  const planner::Hold* hold = nullptr;
};

std::vector<Fate> FatesOf(std::span<const cluster::Shared<cluster::PodRecord>> pods,
                          const analysis::CycleReport& cycle) {
  std::map<std::string_view, std::string_view> zones;
  for (const analysis::NodeBalance& node : cycle.before.node_loads)
    zones[*node.name] = cycle.before.zones[node.zone];
  std::map<std::string_view, Fate> by_name;
  for (const auto& pod : pods) {
    const std::string node = pod->bound ? *pod->node_name : "";
    by_name[pod->name] = {pod.get(), node, std::string(pod->bound ? zones[*pod->node_name] : "")};
  }
  for (const planner::Move& move : cycle.plan.moves) {
    if (!move.of_replacement) by_name.at(move.pod->name).move = &move;
  }
  for (const planner::HeldPod& held : cycle.plan.held)
    by_name.at(held.pod->name).hold = held.hold.get();
  std::vector<Fate> fates;
  fates.reserve(by_name.size());
  for (auto& [name, fate] : by_name) fates.push_back(std::move(fate));
  return fates;
}

}  // namespace

Status WritePod(const Explanation& explanation, const analysis::Aftermath* what_if,
                const Style& style, std::ostream& out) {
  if (style.format == Format::kTable) {
    PrintAftermath(what_if, style, out);
    PrintVerdict(explanation, style, out);
    PrintScores(explanation, style, out);
    PrintRejected(explanation, style, out);
    return absl::OkStatus();
  }
  Tree tree(style.format, out);
  DescribePod(explanation, tree);
  DescribeAftermath(what_if, tree);
  return tree.Finish();
}

Status WriteWorkload(std::span<const cluster::Shared<cluster::PodRecord>> pods,
                     const PlanView& plan, const Style& style, std::ostream& out) {
  const Digest digest(plan);
  const std::vector<Fate> fates = FatesOf(pods, plan.cycle);
  if (style.format == Format::kTable) {
    PrintPlan(digest, style, out);
    Table table(style, {"REPLICA", "NODE", "ZONE", "VERDICT"});
    for (const Fate& fate : fates) {
      table.Add(
          {fate.pod->name, fate.node, fate.zone, VerdictOf(fate.move, fate.hold, fate.pod->bound)});
    }
    table.Write(out, fates.size());
    return absl::OkStatus();
  }
  Tree tree(style.format, out);
  DescribePlan(digest, tree);
  tree.Objects("pods", fates, [&](const Fate& fate) {
    tree.Field("pod", fate.pod->FullName());
    tree.Field("node", fate.node);
    tree.Field("zone", fate.zone);
    tree.Field("verdict", VerdictOf(fate.move, fate.hold, fate.pod->bound));
  });
  return tree.Finish();
}

}  // namespace rebalancer::report
