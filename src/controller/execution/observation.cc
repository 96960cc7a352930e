#include "execution/observation.h"

#include <algorithm>
#include <tuple>

#include "rebalancer/api/annotations.h"
#include "rebalancer/planner/planner.h"

namespace rebalancer::controller {
namespace {

using cluster::PodRecord;

struct Owner {
  const cluster::Workload* workload;            // Null when it has no pods.
  const cluster::ControllerRecord* controller;  // Null when it has gone, or is not read.
};

Arrival ArrivalOf(const PodRecord& pod, const Owner& owner, Time now) {
  if (!pod.bound) {
    if (pod.spec->gated) return Arrival::kGated;
    return pod.IsUnschedulable() ? Arrival::kUnschedulable : Arrival::kCreated;
  }
  const std::chrono::seconds min_ready(
      owner.controller != nullptr ? owner.controller->min_ready_seconds : 0);
  const bool completed =
      owner.workload->traits->runs_to_completion && pod.phase == api::PodPhase::kSucceeded;
  const bool available =
      pod.ready && (min_ready.count() == 0 || pod.ReadySince() + min_ready < now);
  return completed || available ? Arrival::kAvailable : Arrival::kBound;
}

bool CameLater(const PodRecord& pod, const EarlierPods& earlier) {
  if (pod.created != earlier.newest) return pod.created > earlier.newest;
  return !earlier.newest_uids.empty() && std::ranges::count(earlier.newest_uids, pod.uid) == 0;
}

cluster::Shared<PodRecord> FindReplacement(const MovePods& pods, const Owner& owner, Time now) {
  if (owner.workload == nullptr) return {};
  std::vector<const cluster::Pod*> others = owner.workload->pods;
  std::erase_if(others, [&](const cluster::Pod* pod) {
    const PodRecord& record = *pod->record;
    if (record.terminating || record.uid == pods.victim_uid) return true;
    if (!pods.earlier) return record.finished();
    return !CameLater(record, *pods.earlier) ||
           (owner.workload->traits->pods_have_roles && record.name != pods.victim_name);
  });
  if (others.empty()) return {};
  const auto progress = [&](const cluster::Pod* pod) {
    return std::tuple(!pod->record->finished(), ArrivalOf(*pod->record, owner, now),
                      pod->record->FailedToBind(), !pod->record->node_name->empty(),
                      -pod->record->created.time_since_epoch());
  };
  // A scale-out may bring others; the one that has come furthest stands for the replacement.
  if (pods.earlier) return std::ranges::max(others, {}, progress)->record;
  // Not knowing which is new, we go by the last of as many as are wanted.
  const int32_t wanted = owner.controller != nullptr
                             ? std::min(pods.replicas, owner.controller->replicas)
                             : pods.replicas;
  if (wanted == 0 || std::ssize(others) < wanted) return {};
  std::ranges::sort(others, std::greater(), progress);
  return others[wanted - 1]->record;
}

bool IsWanted(const TrackedMove& move, const Owner& owner, const cluster::Store& store,
              bool has_replacement) {
  if (move.starts_first() && owner.workload != nullptr && owner.workload->HasOtherRevision())
    return false;
  if (owner.controller != nullptr) {
    return !owner.controller->terminating &&
           (has_replacement || owner.controller->replicas >= move.state.pods.replicas);
  }
  if (owner.workload == nullptr) return false;
  const std::optional<api::Kind> kind = owner.workload->traits->read_as;
  return !kind || store.coverage(*kind) != cluster::Coverage::kComplete;
}

VictimIs StateOfVictim(const PodRecord* victim) {
  if (victim == nullptr || (victim->terminating && victim->finished())) return VictimIs::kGone;
  if (victim->terminating) return VictimIs::kTerminating;
  return victim->Annotation(api::annotation::kReleased) != nullptr ? VictimIs::kReleased
                                                                   : VictimIs::kUntouched;
}

const PodRecord* FindVictim(const TrackedMove& move, const Owner& owner,
                            const cluster::Store& store) {
  const MovePods& pods = move.state.pods;
  if (!pods.victim_uid.empty()) {
    const auto pod = store.FindPod(move.step.move.workload.ns(), pods.victim_name);
    return pod != nullptr && pod->uid == pods.victim_uid ? pod.get() : nullptr;
  }
  if (owner.workload == nullptr) return nullptr;
  const auto leaving = std::ranges::find(owner.workload->pods, cluster::Presence::kTerminating,
                                         &cluster::Pod::presence);
  return leaving != owner.workload->pods.end() ? (*leaving)->record.get() : nullptr;
}

}  // namespace

Observation Observe(const TrackedMove& move, const cluster::Cluster& cluster,
                    const planner::Settings& settings, Instant instant) {
  const Time now = std::chrono::floor<std::chrono::seconds>(instant);
  const cluster::WorkloadId& id = move.step.move.workload;
  const Owner owner = {cluster.FindWorkload(id), cluster.FindController(id)};
  const PodRecord* victim = FindVictim(move, owner, cluster.store());
  Observation seen = {
      .victim = StateOfVictim(victim),
      .victim_must_stay = victim != nullptr && planner::CheckOwnWishes(*victim, settings, now),
      .replacement = FindReplacement(move.state.pods, owner, now),
      .prompt_owner = owner.workload == nullptr || owner.workload->traits->replaces_promptly()};
  if (seen.replacement != nullptr) seen.arrival = ArrivalOf(*seen.replacement, owner, now);
  seen.wanted = IsWanted(move, owner, cluster.store(), seen.replacement != nullptr);
  return seen;
}

}  // namespace rebalancer::controller
