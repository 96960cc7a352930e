#include "execution/gate.h"

#include <fmt/format.h>
#include <glog/logging.h>

#include "execution/brakes.h"
#include "telemetry/reporting.h"

namespace rebalancer::controller {
namespace {

using namespace std::chrono_literals;
using kube::EvictionOutcome;

constexpr Duration kContactInterval = 2s;
constexpr Duration kOldestPause = 5s;
constexpr Duration kOldestWatch = 30s;

EvictionOutcome OutcomeOfPatch(const Status& patched) {
  if (patched.ok()) return EvictionOutcome::kAccepted;
  if (kube::WasNeverSent(patched)) return EvictionOutcome::kNotSent;
  if (absl::IsNotFound(patched) || absl::IsAborted(patched)) return EvictionOutcome::kGone;
  if (absl::IsResourceExhausted(patched)) return EvictionOutcome::kThrottled;
  if (absl::IsPermissionDenied(patched)) return EvictionOutcome::kForbidden;
  return absl::IsInvalidArgument(patched) ? EvictionOutcome::kInvalid : EvictionOutcome::kUnknown;
}

}  // namespace

Gate::Gate(Environment& environment, std::optional<Instant> watches_opened)
    : environment_(environment),
      watches_opened_(watches_opened),
      last_try_(environment.Now()),
      pause_read_(last_try_) {}

Status Gate::KeepInTouch(bool urgent) {
  if (!urgent && environment_.Now() < last_try_ + kContactInterval) return absl::OkStatus();
  const Status read = environment_.Recollect();
  if (read.ok()) pause_read_ = environment_.Now();
  // The end of the cycle tries again, and reports a failure.
  if (read.ok() && environment_.HoldsLease()) environment_.Remember().IgnoreError();
  last_try_ = environment_.Now();
  return absl::IsFailedPrecondition(read) ? read : absl::OkStatus();
}

bool Gate::ProveView() {
  if (watches_opened_ && environment_.Now() < *watches_opened_ + kOldestWatch) return true;
  environment_.ReopenWatches();
  watches_opened_ = environment_.Now();
  return false;
}

std::optional<planner::Hold> Gate::CheckOpen() const {
  return CheckSchedule(environment_.policy.pacing, environment_.pause(),
                       std::chrono::floor<std::chrono::seconds>(environment_.Now()));
}

std::optional<planner::Hold> Gate::CheckNeeds(const cluster::PodRecord& pod) {
  for (const std::string& name : pod.spec->needs->config_maps) {
    if (!may_get_config_maps_) break;
    const Status found = environment_.FindConfigMap(pod.ns(), name);
    may_get_config_maps_ = !absl::IsPermissionDenied(found);
    if (absl::IsNotFound(found)) {
      return planner::Hold{
          planner::HoldReason::kWouldNotStart,
          fmt::format("its replacement would not start: the ConfigMap {} has gone", name),
          "create it again, or take it out of the template"};
    }
    if (!found.ok() && may_get_config_maps_) {
      return planner::Hold{planner::HoldReason::kCannotTell,
                           fmt::format("looking for its ConfigMap {}: {}", name, MessageOf(found)),
                           "run again"};
    }
  }
  return std::nullopt;
}

kube::EvictionResult Gate::Send(const planner::Move& move, const planner::Request& request) {
  if (const auto* eviction = std::get_if<planner::Eviction>(&request))
    return Evict(move, *eviction);
  if (const auto* other = std::get_if<planner::TryEviction>(&request)) {
    planner::Move tried = move;
    tried.pod = other->pod;
    kube::EvictionResult answer = Evict(tried, planner::Eviction::kDryRun);
    if (answer.outcome == EvictionOutcome::kGone || answer.outcome == EvictionOutcome::kUidConflict)
      return {EvictionOutcome::kAccepted};
    answer.message =
        fmt::format("for {}, which must leave too: {}", other->pod->FullName(), answer.message);
    return answer;
  }
  const Status patched = environment_.Patch(std::get<planner::PodPatch>(request));
  return {OutcomeOfPatch(patched), MessageOf(patched)};
}

kube::EvictionResult Gate::Evict(const planner::Move& move, planner::Eviction eviction) {
  if (!environment_.HoldsLease()) return {EvictionOutcome::kNotSent, "we no longer hold the Lease"};
  if (const auto closed = CheckOpen()) return {EvictionOutcome::kNotSent, closed->detail};
  if (environment_.Now() > pause_read_ + kOldestPause)
    return {EvictionOutcome::kNotSent, "we could not read whether the cluster is paused"};
  kube::EvictionRequest request = {
      .ns = move.pod->ns(),
      .name = move.pod->name,
      .uid = move.pod->uid,
      .annotations = {{"reason", PurposeOf(move)}, {"requested-by", "sigs.k8s.io/descheduler"}},
      .dry_run = eviction == planner::Eviction::kDryRun};
  if (const auto seconds = environment_.policy.settings.grace_period_seconds)
    request.grace_period = std::chrono::seconds(*seconds);
  return environment_.Evict(request);
}

void Gate::NoteEviction(const planner::Move& move) {
  LOG(INFO) << EvictionLogLine("Evicted pod", move);
  environment_.metrics.CountEviction(move, "success");
  environment_.events.Evicted(move);
}

void Gate::NoteEvacuation(const planner::Move& move) {
  LOG(INFO) << EvictionLogLine("Eviction goes on in the background", move);
  environment_.metrics.CountEviction(move, "background");
}

void Gate::NoteRefusal(const planner::Move& move, const std::string& why) {
  LOG(WARNING) << EvictionLogLine("Error evicting pod", move) << fmt::format(" err={:?}", why);
  environment_.metrics.CountEviction(move, "error");
  if (environment_.policy.pacing.eviction_failure_events)
    environment_.events.EvictionFailed(move, why);
}

}  // namespace rebalancer::controller
