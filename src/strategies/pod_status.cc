#include "pod_status.h"

#include <algorithm>
#include <array>
#include <limits>

namespace rebalancer::strategies {

bool IsListed(const Names& names, std::string_view name) {
  return !name.empty() && std::ranges::find(names, name) != names.end();
}

std::string_view NameOf(api::PodPhase phase) {
  static constexpr auto kPhases =
      std::to_array<std::string_view>({"Pending", "Running", "Succeeded", "Failed", "Unknown"});
  return kPhases[static_cast<size_t>(phase)];
}

int64_t AgeInSeconds(const cluster::PodRecord& pod, Time now) {
  // A pod whose creation time is missing is not known to be old.
  return pod.created == Time() ? 0 : std::max<int64_t>((now - pod.created).count(), 0);
}

bool HasOwnerOfKind(const cluster::PodRecord& pod, const Names& kinds) {
  return std::ranges::any_of(
      *pod.owners, [&](const api::OwnerReference& owner) { return IsListed(kinds, owner.kind); });
}

bool IsExcluded(const cluster::Workload& workload, const Names& kinds) {
  return std::ranges::any_of(kinds,
                             [&](const std::string& kind) { return workload.IsOwnedBy(kind); });
}

bool WaitsFor(const ContainerStatuses& containers, const Names& reasons) {
  return std::ranges::any_of(containers, [&](const api::ContainerStatus& container) {
    return container.waiting && IsListed(reasons, container.waiting->reason);
  });
}

bool WaitsOrEndedFor(const ContainerStatuses& containers, const Names& reasons) {
  return WaitsFor(containers, reasons) ||
         std::ranges::any_of(containers, [&](const api::ContainerStatus& container) {
           return container.terminated && IsListed(reasons, container.terminated->reason);
         });
}

bool ExitedWith(const ContainerStatuses& containers, const std::vector<int32_t>& codes) {
  return std::ranges::any_of(containers, [&](const api::ContainerStatus& container) {
    return container.terminated && std::ranges::count(codes, container.terminated->exit_code) > 0;
  });
}

std::vector<int32_t> ReadExitCodes(const document::Value& list) {
  using Range = std::numeric_limits<int32_t>;
  std::vector<int32_t> codes;
  for (const document::Value& item : list.Items()) {
    if (const auto code = item.Required().Int(Range::min(), Range::max()))
      codes.push_back(static_cast<int32_t>(*code));
  }
  return codes;
}

Names ReadStates(const document::Value& list, const std::vector<std::string_view>& valid) {
  Names states;
  for (const document::Value& item : list.Items()) {
    if (const auto index = item.Required().OneOf(valid)) states.emplace_back(valid[*index]);
  }
  return states;
}

void CleanUpStrategy::Propose(const Context& context, const cluster::Workload& workload,
                              std::vector<Proposal>& proposals) const {
  if (IsExcluded(workload, excluded_kinds_)) return;
  for (const cluster::Pod* pod : workload.pods) {
    if (HasOwnerOfKind(*pod->record, excluded_kinds_)) continue;
    if (!pod->live() && pod->presence != cluster::Presence::kFinished) continue;
    if (const auto urgency = Urgency(*pod->record, context.now))
      proposals.push_back({pod, Measure::kNone, *urgency});
  }
}

}  // namespace rebalancer::strategies
