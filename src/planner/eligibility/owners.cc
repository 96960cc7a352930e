#include <algorithm>
#include <charconv>
#include <tuple>

#include <fmt/format.h>

#include "eligibility/checks.h"

namespace rebalancer::planner {
namespace {

Hold Unknowable(std::string detail, std::string remedy) {
  return {HoldReason::kCannotTell, std::move(detail), std::move(remedy)};
}

Hold RollingOut() {
  return {HoldReason::kRollingOut, "a rollout is under way", "wait for it to end"};
}

std::optional<Hold> CheckOwnerKind(const Facts& facts, const cluster::Pod& pod,
                                   strategies::Measure measure) {
  const cluster::Workload& workload = *pod.workload;
  // A StatefulSet's pods differ in role, and an operator that owns one may have made this its
  // primary.
  const bool has_operator = workload.traits->pods_have_roles && workload.controller != nullptr &&
                            workload.controller->parent;
  if (measure == strategies::Measure::kNone || (workload.IsReplicated() && !has_operator))
    return std::nullopt;
  const std::string& kind = has_operator ? workload.controller->parent->kind : workload.owner.kind;
  if (!workload.HasOwner())
    return Unknowable("has no owner, so nothing would replace it", "run it from a Deployment");
  if (!IsBalancing(measure) || workload.traits->one_on_each_node ||
      ConsentsToEviction(*pod.record) ||
      std::ranges::count(facts.settings.movable_owner_kinds, kind) > 0) {
    return std::nullopt;
  }
  const std::string remedy = fmt::format("add {} to rebalancer.movableOwnerKinds", kind);
  if (workload.traits->runs_to_completion)
    return Hold{HoldReason::kRunningJob, "a Job's pod: eviction would use up a retry", remedy};
  return Hold{HoldReason::kUnknownOwner, fmt::format("owned by an operator (kind {})", kind),
              remedy};
}

// Admission may add to a template, but what the template asks for must be in the pod.
bool CouldComeFrom(const cluster::PodSpec& pod, const cluster::PodSpec& from) {
  const cluster::NodeRules& asked = *from.node_rules;
  const cluster::Resources& has = pod.resources.demand.requests;
  const cluster::Resources& wants = from.resources.demand.requests;
  return api::ContainsAll(pod.node_rules->node_selector, asked.node_selector) &&
         (asked.affinity == api::NodeAffinity{} || asked.affinity == pod.node_rules->affinity) &&
         (*from.peer_rules == cluster::PeerRules{} || from.peer_rules == pod.peer_rules) &&
         wants.cpu <= has.cpu && wants.memory <= has.memory &&
         std::ranges::all_of(*from.images, [&](const std::string& image) {
           return std::ranges::count(*pod.images, image) > 0;
         });
}

std::optional<Hold> CheckRevision(const cluster::Pod& pod,
                                  const cluster::StatefulSetUpdate& update) {
  if (!update.observed) return RollingOut();
  const std::string& name = pod.record->name;
  int32_t ordinal = 0;
  std::from_chars(name.data() + name.rfind('-') + 1, name.data() + name.size(), ordinal);
  const bool rolls = update.strategy == api::UpdateStrategy::kRollingUpdate;
  const bool held_back = rolls && ordinal < int64_t{update.first_ordinal} + update.partition;
  const std::string& next = held_back ? update.current_revision : update.update_revision;
  const std::string* revision = api::Find(pod.record->identity->labels, cluster::kRevisionLabel);
  if (rolls && update.partition == 0 && update.current_revision != update.update_revision)
    return RollingOut();
  if (revision == nullptr || next.empty() || *revision == next) return std::nullopt;
  return Unknowable("it would come back as another revision of its StatefulSet",
                    "finish the update");
}

std::optional<Hold> CheckTemplate(const Facts& facts, const cluster::Pod& pod) {
  const cluster::Workload& workload = *pod.workload;
  const cluster::ControllerRecord* owner = workload.controller;
  if (pod.record->placed_by_creator || (owner != nullptr && owner->pod_template->names_node)) {
    return Unknowable("its template names a node, so the scheduler is not asked",
                      "replace nodeName by a node affinity");
  }
  if (!workload.IsReplicated()) return std::nullopt;
  const api::Kind kind = *workload.traits->read_as;
  if (owner == nullptr && facts.cluster.store().coverage(kind) != cluster::Coverage::kComplete) {
    // A Deployment never edits a ReplicaSet's template, so its pods tell what comes next.
    // Not so one that was resized or let through a gate.
    if (workload.family != nullptr && !pod.record->spec_was_edited) return std::nullopt;
    return MissingPermission(kind, "knowing what would replace the pod");
  }
  if (owner == nullptr || owner->terminating)
    return Unknowable("its owner is gone or being deleted, so nothing would replace it",
                      "none needed");
  if (owner->update) return CheckRevision(pod, *owner->update);
  // With no Deployment above it, its template can be edited without a rollout.
  if (!owner->parent && owner->pod_template->spec != nullptr &&
      !CouldComeFrom(pod.spec(), *owner->pod_template->spec)) {
    return Unknowable("its owner's template has changed since it was made", "replace the old pods");
  }
  return std::nullopt;
}

std::optional<Hold> CheckReplicas(const cluster::Workload& workload, const ReplicaCounts& counts,
                                  strategies::Measure measure) {
  // A DaemonSet's pods serve their own nodes, and a Job's need not be Ready.
  if (workload.traits->one_on_each_node ||
      (workload.traits->runs_to_completion && counts.waiting == 0))
    return std::nullopt;
  const int32_t present = counts.live + counts.waiting;
  const int32_t wanted = workload.controller != nullptr ? workload.controller->replicas : present;
  if (present > wanted)
    return Hold{HoldReason::kReplicasOnTheirWay,
                fmt::format("it is scaling in to {} replicas", wanted), "wait"};
  // Without the owner we cannot tell whether a pod that is leaving has been replaced.
  if (workload.controller == nullptr && counts.terminating > 0)
    return Hold{HoldReason::kReplicasOnTheirWay, "one of its pods is terminating", "wait"};
  if (counts.settled == wanted) {
    if (counts.steady == wanted || measure == strategies::Measure::kNone) return std::nullopt;
    return Hold{HoldReason::kReplicasOnTheirWay,
                fmt::format("only {} of its {} replicas have stayed up: the rest have just "
                            "restarted or been unready",
                            counts.steady, wanted),
                "wait, or mend the other replicas"};
  }
  return Hold{HoldReason::kReplicasOnTheirWay,
              fmt::format("only {} of its {} replicas are available", counts.settled, wanted),
              "wait, or mend the other replicas"};
}

}  // namespace

Time SteadyFrom(const cluster::PodRecord& pod) {
  // After this long the kubelet, too, forgets a container's crashes.
  constexpr std::chrono::minutes kLongestProof(10);
  const Time ready = pod.ReadySince();
  if (const int64_t restarts = pod.health->restarts; restarts > 0)
    return std::max(ready, pod.health->last_restart) +
           std::min(std::chrono::minutes(restarts), kLongestProof);
  // A pod that turned Ready this long after it began has been failing its readiness probe.
  const bool flapped = pod.started && ready > *pod.started + kLongestProof &&
                       ready > pod.Since("PodScheduled") + kLongestProof;
  return flapped ? ready + std::chrono::minutes(1) : Time();
}

ReplicaCounts ReplicaCounts::Of(const cluster::Workload& workload, Time now) {
  const std::chrono::seconds min_ready(
      workload.controller != nullptr ? workload.controller->min_ready_seconds : 0);
  const auto age_order = [](const cluster::Pod* pod) {
    return std::tie(pod->record->created, pod->record->name);
  };
  ReplicaCounts counts;
  for (const cluster::Pod* pod : workload.pods) {
    counts.all += pod->presence != cluster::Presence::kGone ? 1 : 0;
    counts.terminating += pod->presence == cluster::Presence::kTerminating ? 1 : 0;
    counts.waiting += pod->unscheduled() ? 1 : 0;
    if (!pod->live()) continue;
    ++counts.live;
    if (counts.newest == nullptr || age_order(counts.newest) < age_order(pod)) counts.newest = pod;
    if (!pod->ready) continue;
    ++counts.ready;
    if (min_ready.count() > 0 && !pod->replacement && pod->record->ReadySince() + min_ready > now)
      continue;
    ++counts.settled;
    if (pod->replacement || SteadyFrom(*pod->record) <= now) ++counts.steady;
  }
  return counts;
}

std::optional<Hold> CheckOwner(const Facts& facts, const cluster::Pod& pod,
                               strategies::Measure measure, const ReplicaCounts& counts) {
  const bool cleans_up = measure == strategies::Measure::kNone;
  if (!pod.live() || (cleans_up && (!pod.ready || !pod.workload->HasOwner()))) return std::nullopt;
  if (auto hold = CheckOwnerKind(facts, pod, measure)) return hold;
  if (auto hold = CheckTemplate(facts, pod)) return hold;
  if (pod.workload->IsRollingOut(facts.cluster.store())) return RollingOut();
  // A pod that serves nothing may leave a node that it should not be on.
  if (!pod.ready && !IsBalancing(measure)) return std::nullopt;
  return CheckReplicas(*pod.workload, counts, measure);
}

}  // namespace rebalancer::planner
