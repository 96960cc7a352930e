#include "digest.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "formats.h"

namespace rebalancer::report {
namespace {

Exposure AddToFigures(const analysis::WorkloadBalance* workload, size_t zones, Figures& figures) {
  if (workload == nullptr) return Exposure::kNone;
  figures.zone_excess += workload->zone_excess;
  figures.node_excess += workload->node_excess;
  if (workload->replicas == 1) {
    ++figures.single_replicas;
    return Exposure::kNone;
  }
  const bool in_one_zone = zones > 1 && std::count(workload->by_zone.begin() + 1,
                                                   workload->by_zone.end(), workload->replicas) > 0;
  const bool on_one_node = workload->by_node.size() == 1;
  figures.in_one_zone += in_one_zone;
  figures.on_one_node += on_one_node;
  if (on_one_node) return Exposure::kNode;
  return in_one_zone ? Exposure::kZone : Exposure::kNone;
}

auto Severity(const WorkloadDigest& workload) {
  const analysis::WorkloadBalance* balance = workload.before;
  return std::tuple(workload.exposure_before,
                    balance != nullptr ? balance->zone_excess + balance->node_excess : 0,
                    workload.moves.size() + workload.held.size());
}

std::vector<WorkloadDigest> GroupByWorkload(const PlanView& view) {
  const analysis::CycleReport& cycle = view.cycle;
  std::map<cluster::WorkloadId, WorkloadDigest> by_key;
  for (const analysis::WorkloadBalance& workload : cycle.before.workloads) {
    if (view.focus.Covers(*workload.example->identity)) by_key[workload.id];
  }
  for (size_t i = 0; i < cycle.plan.moves.size(); ++i)
    by_key[cycle.plan.moves[i].workload].moves.push_back(i);
  for (const planner::HeldPod& held : cycle.plan.held) by_key[held.workload].held.push_back(&held);

  std::vector<WorkloadDigest> workloads;
  for (auto& [id, workload] : by_key) {
    const std::string& key = id.text();
    workload.key = key;
    workload.before = cycle.before.Find(id);
    workload.after = cycle.after.Find(id);
    workload.name = workload.before != nullptr ? workload.before->name
                                               : fmt::format("{}{}", key.substr(0, key.find('/')),
                                                             key.substr(key.rfind('/')));
    workloads.push_back(std::move(workload));
  }
  return workloads;
}

std::vector<Shortage> FindShortages(const analysis::Balance& balance,
                                    const std::vector<WorkloadDigest>& workloads) {
  std::vector<Shortage> shortages;
  shortages.reserve(balance.zones.size() + balance.absent_zones.size());
  for (const std::string& zone : balance.zones) shortages.push_back({zone});
  for (const analysis::NodeBalance& node : balance.node_loads)
    shortages[node.zone].has_nodes |= node.open;
  for (const WorkloadDigest& workload : workloads) {
    if (workload.after == nullptr) continue;
    for (const cluster::DomainId zone : workload.after->full_zones)
      shortages[zone].workloads.push_back(&workload);
  }
  for (const std::string& zone : balance.absent_zones) shortages.push_back({zone});
  std::erase_if(shortages, [](const Shortage& shortage) {
    return shortage.zone.empty() || (shortage.has_nodes && shortage.workloads.empty());
  });
  return shortages;
}

std::vector<std::string> NoticesOf(const analysis::CycleReport& cycle) {
  std::vector<std::string> notices = SummarizePacking(cycle);
  notices.insert(notices.end(), cycle.notices.begin(), cycle.notices.end());
  if (cycle.origin.forbidden.empty()) return notices;
  std::vector<std::string_view> resources;
  resources.reserve(cycle.origin.forbidden.size());
  for (const api::Kind kind : cycle.origin.forbidden)
    resources.push_back(api::InfoOf(kind).resource);
  notices.push_back(
      fmt::format("Pods that depend on these are held, until list and watch are granted: {}.",
                  fmt::join(resources, ", ")));
  return notices;
}

}  // namespace

Digest::Digest(const PlanView& view)
    : view(view),
      cycle(view.cycle),
      zones(std::max<size_t>(cycle.before.zones.size(), 1) - 1),
      workloads(GroupByWorkload(view)),
      notices(NoticesOf(cycle)) {
  for (WorkloadDigest& workload : workloads) {
    workload.exposure_before = AddToFigures(workload.before, zones, before);
    workload.exposure_after = AddToFigures(workload.after, zones, after);
  }
  std::ranges::stable_sort(workloads, std::greater(), Severity);
  shortages = FindShortages(cycle.after, workloads);
}

std::string SpreadConstraintFor(const Digest& digest) {
  // The scheduler does not count a zone without nodes, unless minDomains makes it.
  return fmt::format(
      "{{maxSkew: 1, minDomains: {}, topologyKey: {}, whenUnsatisfiable: DoNotSchedule, "
      "labelSelector: {{matchLabels: ITS_LABELS}}}}",
      digest.zones + digest.cycle.after.absent_zones.size(), cluster::kZoneKey);
}

}  // namespace rebalancer::report
