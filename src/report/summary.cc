#include <algorithm>
#include <map>
#include <ostream>

#include <fmt/format.h>

#include "formats.h"
#include "placement.h"
#include "rebalancer/report/table.h"

namespace rebalancer::report {
namespace {

void PrintShortages(const Digest& digest, const Style& style, std::ostream& out) {
  if (digest.shortages.empty()) return;
  out << '\n';
  for (const Shortage& shortage : digest.shortages) {
    std::vector<std::string_view> names;
    names.reserve(shortage.workloads.size());
    for (const WorkloadDigest* workload : shortage.workloads) names.emplace_back(workload->name);
    WriteLine(out, style,
              shortage.has_nodes
                  ? fmt::format("Zone {} has no room for {}.", shortage.zone, Several(names, style))
                  : fmt::format("Zone {} has no node that takes pods.", shortage.zone),
              Tone::kWarning);
  }
  WriteLine(out, style,
            "An autoscaler adds nodes only for Pending pods. To make it add some there, give a "
            "workload");
  WriteLine(out, style, "  topologySpreadConstraints: [" + SpreadConstraintFor(digest) + "]");
}

}  // namespace

void PrintSummary(const Digest& digest, const Style& style, std::ostream& out) {
  const analysis::CycleReport& cycle = digest.cycle;
  const std::string& name = cycle.origin.cluster_name;
  WriteLine(out, style,
            fmt::format("{}{}{}, {}. Scheduler: {}.", name.empty() ? "" : name + ": ",
                        Count(cycle.before.nodes, "node"),
                        digest.zones > 0 ? " in " + Count(digest.zones, "zone") : "",
                        Count(cycle.before.pods, "pod"), cycle.scheduler),
            Tone::kStrong);
  const size_t moves = cycle.plan.moves.size();
  std::string after = " after " + Count(moves, "move");
  const auto figure = [&](std::string_view what, int64_t Figures::*field) {
    std::string line = fmt::format("{}: {}", what, digest.before.*field);
    if (moves > 0) {
      line +=
          fmt::format(" {}, {}{}", cycle.results ? "before" : "now", digest.after.*field, after);
      after = " after";
    }
    WriteLine(out, style, line + ".");
  };
  if (digest.zones > 1) figure("Replicas above an even zone share", &Figures::zone_excess);
  figure("Replicas above an even node share", &Figures::node_excess);
  if (digest.zones > 1) figure("Workloads that one zone would take down", &Figures::in_one_zone);
  figure("Workloads that one node would take down", &Figures::on_one_node);
  if (const int64_t singles = digest.before.single_replicas; singles > 0) {
    WriteLine(out, style,
              fmt::format("Not counted: {} with a single replica.", Count(singles, "workload")));
  }
  if (moves == 0) WriteLine(out, style, "Nothing to move.", Tone::kGood);
  for (const std::string& notice : digest.notices) WriteLine(out, style, notice, Tone::kWarning);
}

void PrintRisks(const Digest& digest, const Style& style, std::ostream& out) {
  std::vector<const WorkloadDigest*> exposed;
  for (const WorkloadDigest& workload : digest.workloads) {
    if (workload.exposure_after != Exposure::kNone) exposed.push_back(&workload);
  }
  std::ranges::stable_sort(exposed, std::greater(), [](const WorkloadDigest* workload) {
    return std::pair(workload->exposure_after, workload->after->replicas);
  });
  const PlacementColumn placement(digest);
  Table table(style, {"STILL AT RISK", placement.heading(), "GOES DOWN WITH"});
  for (const WorkloadDigest* workload : exposed) {
    if (table.full()) break;
    table.Add({workload->name, placement.After(*workload),
               workload->exposure_after == Exposure::kNode ? "one node" : "one zone"},
              Tone::kBad);
  }
  table.Write(out, exposed.size());
  PrintShortages(digest, style, out);
}

void PrintAftermath(const analysis::Aftermath* aftermath, const Style& style, std::ostream& out) {
  if (aftermath == nullptr) return;
  WriteLine(out, style, fmt::format("What if: {}.", fmt::join(aftermath->changes, "; ")),
            Tone::kStrong);
  WriteLine(out, style,
            fmt::format("{} would find a node, {} would stay Pending, {} would be lost.",
                        Count(aftermath->rescheduled.size(), "pod"), aftermath->pending.size(),
                        aftermath->lost.size()));
  std::map<std::pair<std::string_view, std::string_view>, size_t> groups;
  for (const auto& pod : aftermath->pending) ++groups[{pod.workload, pod.why}];
  std::vector<std::pair<std::pair<std::string_view, std::string_view>, size_t>> rows(groups.begin(),
                                                                                     groups.end());
  std::ranges::stable_sort(rows, std::greater(), [](const auto& row) { return row.second; });
  Table pending(style, {"PENDING", "PODS", "WHY"});
  for (const auto& [group, pods] : rows) {
    pending.Add({std::string(group.first), std::to_string(pods), std::string(group.second)},
                Tone::kBad);
  }
  pending.Write(out, rows.size());
  Table lost(style, {"LOST", "WHY"});
  for (const auto& pod : aftermath->lost)
    lost.Add({pod->FullName(), "no owner would bring it back"}, Tone::kBad);
  lost.Write(out, aftermath->lost.size());
  out << "\nFrom there:\n";
}

}  // namespace rebalancer::report
