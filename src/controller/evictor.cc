#include "evictor.h"

#include <algorithm>

#include <fmt/format.h>
#include <glog/logging.h>

#include "released_pod.h"
#include "reporting.h"

namespace rebalancer::controller {
namespace {

bool IsGone(kube::EvictionOutcome outcome) {
  using enum kube::EvictionOutcome;
  return outcome == kAccepted || outcome == kGone || outcome == kUidConflict;
}

bool IsReplaced(const cluster::Cluster& cluster, const ReleasedPod& released) {
  const cluster::ControllerRecord* owner = cluster.FindController(released.WorkloadKey());
  const cluster::Workload* workload = cluster.FindWorkload(released.WorkloadKey());
  if (owner == nullptr || workload == nullptr) return false;
  const Time ready_by = Now() - std::chrono::seconds(owner->min_ready_seconds);
  return owner->replicas > 0 &&
         owner->replicas <= std::ranges::count_if(workload->pods, [&](const cluster::Pod* pod) {
           return pod->live() && pod->ready && pod->record->ReadySince() <= ready_by &&
                  pod->record->uid != released.pod->uid;
         });
}

}  // namespace

kube::EvictionResult Evict(Session& session, const cluster::PodRecord& pod,
                           const std::string& reason) {
  if (!session.lease.MayEvict())
    return {kube::EvictionOutcome::kNotSent, "we no longer hold the Lease"};
  kube::EvictionRequest request = {
      .ns = pod.ns(),
      .name = pod.name,
      .uid = pod.uid,
      .annotations = {{"reason", reason}, {"requested-by", "sigs.k8s.io/descheduler"}}};
  if (const auto seconds = session.policy.settings.grace_period_seconds)
    request.grace_period = std::chrono::seconds(*seconds);
  return session.client.Evict(request);
}

void NoteEviction(Session& session, const planner::Move& move) {
  LOG(INFO) << EvictionLogLine("Evicted pod", move);
  session.metrics.CountEviction(move, "success");
  session.events.Evicted(move);
}

void NoteRefusal(Session& session, const planner::Move& move, const std::string& why) {
  LOG(WARNING) << EvictionLogLine("Error evicting pod", move) << fmt::format(" err={:?}", why);
  session.metrics.CountEviction(move, "error");
  if (session.policy.pacing.eviction_failure_events) session.events.EvictionFailed(move, why);
}

Status RecoverReleasedPods(Session& session, planner::Circumstances& circumstances) {
  Status failure;
  for (const auto& pod : session.mirror->store().tables().pods) {
    const std::optional<ReleasedPod> released = ReleasedPod::From(pod);
    if (!released || pod->terminating) continue;
    circumstances.held_workloads.insert_or_assign(
        released->WorkloadKey(),
        planner::Hold{planner::HoldReason::kReplicasOnTheirWay,
                      "an earlier run's move has only just been wound up", "run again"});
    // Someone may have handed it back already, and then only the mark is left to remove.
    const bool still_out = api::Find(pod->identity->labels, cluster::kTemplateHashLabel) == nullptr;
    if (still_out && !circumstances.everything_held &&
        IsReplaced(session.mirror->cluster(), *released) &&
        IsGone(Evict(session, *pod, "its replacement has started").outcome)) {
      LOG(INFO) << fmt::format(R"("Finished an earlier run's move" pod={:?})", pod->FullName());
      continue;
    }
    const Status undone = Restore(session.client, *released);
    LOG_IF(INFO, undone.ok()) << fmt::format(R"("Undid an earlier run's move" pod={:?})",
                                             pod->FullName());
    failure.Update(undone);
  }
  return failure;
}

}  // namespace rebalancer::controller
