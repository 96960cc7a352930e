#include <algorithm>
#include <cmath>
#include <map>
#include <ostream>
#include <set>
#include <tuple>

#include <fmt/format.h>

#include "formats.h"
#include "placement.h"
#include "rebalancer/report/table.h"

namespace rebalancer::report {
namespace {

// The pods of one workload that stay for one and the same reason.
struct HeldGroup {
  const WorkloadDigest* workload;
  const planner::Hold* hold;
  std::vector<std::string_view> pods;
};

std::string HowItMoves(const Digest& digest, const WorkloadDigest& workload) {
  const planner::Move& first = digest.cycle.plan.moves[workload.moves[0]];
  std::string how = Count(workload.moves.size(), "move");
  if (StartsReplacementFirst(first.method)) return how + ", the new pod first";
  if (!first.allowance) return how + "; no PodDisruptionBudget";
  return fmt::format("{}{} (budget allows {})", how,
                     workload.moves.size() > 1 ? ", one at a time" : "",
                     first.allowance->disruptions);
}

void PrintMovedWorkloads(const Digest& digest, const Style& style, std::ostream& out) {
  const PlacementColumn placement(digest);
  Table table(style, {"MOVE", placement.heading(), "HOW"});
  size_t total = 0;
  for (const WorkloadDigest& workload : digest.workloads) {
    if (workload.moves.empty()) continue;
    ++total;
    if (!table.full())
      table.Add({workload.name, placement.Change(workload), HowItMoves(digest, workload)},
                Tone::kGood);
  }
  table.Write(out, total);
}

void PrintMoves(const Digest& digest, const Style& style, std::ostream& out) {
  const analysis::CycleReport& cycle = digest.cycle;
  std::vector<std::string> headings = {"POD", "FROM", cycle.results ? "LANDED" : "TO", "FOR"};
  if (cycle.results) headings.emplace_back("OUTCOME");
  // What a run did is a record, so none of it is left out.
  Table table({.colour = style.colour, .every_row = style.every_row || cycle.results.has_value()},
              headings, 2 * Table::kShortLength);
  for (const WorkloadDigest& workload : digest.workloads) {
    for (const size_t i : workload.moves) {
      if (table.full()) break;
      const planner::Move& move = cycle.plan.moves[i];
      std::vector<std::string> cells = {
          move.pod->FullName() + (move.of_replacement ? " (its replacement)" : ""), *move.from,
          DestinationOf(move), PurposeOf(move)};
      if (cycle.results) {
        const analysis::MoveResult& result = (*cycle.results)[i];
        cells[2] = result.landed.empty() ? "-" : result.landed;
        cells.emplace_back(NameOf(result.outcome));
      }
      table.Add(std::move(cells));
    }
  }
  table.Write(out, cycle.plan.moves.size());
}

std::vector<HeldGroup> GroupHeld(const Digest& digest) {
  std::vector<HeldGroup> groups;
  for (const WorkloadDigest& workload : digest.workloads) {
    std::map<std::pair<planner::HoldReason, std::string_view>, size_t> index;
    for (const planner::HeldPod* held : workload.held) {
      const auto [entry, is_new] =
          index.try_emplace({held->hold->reason, held->hold->detail}, groups.size());
      if (is_new) groups.push_back({&workload, held->hold.get()});
      groups[entry->second].pods.emplace_back(held->pod->name);
    }
  }
  return groups;
}

void PrintReasons(const std::vector<HeldGroup>& groups, const Style& style, std::ostream& out) {
  struct HeldCount {
    size_t pods = 0;
    std::set<const WorkloadDigest*> workloads;
    const HeldGroup* example = nullptr;
  };
  std::map<planner::HoldReason, HeldCount> by_reason;
  for (const HeldGroup& group : groups) {
    HeldCount& count = by_reason[group.hold->reason];
    count.pods += group.pods.size();
    count.workloads.insert(group.workload);
    if (count.example == nullptr) count.example = &group;
  }
  std::vector<const HeldCount*> counts;
  counts.reserve(by_reason.size());
  for (const auto& [reason, count] : by_reason) counts.push_back(&count);
  std::ranges::stable_sort(counts, std::greater(), &HeldCount::pods);
  Table table(style, {"REASON TO STAY", "PODS", "WORKLOADS", "FOR EXAMPLE"}, counts.size());
  for (const HeldCount* count : counts) {
    const HeldGroup& example = *count->example;
    table.Add({std::string(NameOf(example.hold->reason)), std::to_string(count->pods),
               std::to_string(count->workloads.size()),
               example.workload->name + ": " + example.hold->detail},
              Tone::kWarning);
  }
  table.Write(out, counts.size());
}

void PrintHeld(const Digest& digest, const Style& style, std::ostream& out) {
  const std::vector<HeldGroup> groups = GroupHeld(digest);
  if (groups.size() > Table::kShortLength) PrintReasons(groups, style, out);
  Table table(style, {"LEFT ALONE", "WHY", "TO UNBLOCK"});
  for (const HeldGroup& group : groups) {
    if (table.full()) break;
    table.Add({group.workload->name, group.hold->detail, group.hold->remedy}, Tone::kWarning,
              Several(group.pods, style));
  }
  table.Write(out, groups.size());
}

}  // namespace

std::string Percent(double chance) {
  // Rounded down, so that only a certainty reads 100%.
  const double percent = std::floor(chance * 100 + 1e-6);
  return percent == 0 && chance > 0 ? "<1%" : fmt::format("{:.0f}%", percent);
}

std::string PurposeOf(const planner::Move& move) {
  return move.measure == strategies::Measure::kNone ? "clean-up by " + move.strategy
                                                    : std::string(Describe(move.measure));
}

std::string DestinationOf(const planner::Move& move) {
  if (move.to.empty()) return "-";
  std::string text = *move.to[0];
  if (move.possible_landings > 1) text += " or " + Count(move.possible_landings - 1, "other");
  return move.steered ? text + " (steered)" : text;
}

std::string Several(const std::vector<std::string_view>& names, const Style& style) {
  constexpr size_t kNamed = 4;
  if (style.every_row || names.size() <= kNamed) return fmt::format("{}", fmt::join(names, ", "));
  return fmt::format("{} and {} more", fmt::join(names.begin(), names.begin() + kNamed, ", "),
                     names.size() - kNamed);
}

void PrintPlan(const Digest& digest, const Style& style, std::ostream& out) {
  // The cycle ended before it read the cluster, so it has no figures.
  if (digest.cycle.before.zones.empty()) {
    for (const std::string& notice : digest.notices) WriteLine(out, style, notice);
    return;
  }
  PrintAftermath(digest.view.what_if, style, out);
  PrintSummary(digest, style, out);
  PrintMovedWorkloads(digest, style, out);
  PrintMoves(digest, style, out);
  PrintPacking(digest, style, out);
  PrintHeld(digest, style, out);
  PrintRisks(digest, style, out);
}

}  // namespace rebalancer::report
