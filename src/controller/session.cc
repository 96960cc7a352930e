#include "session.h"

#include <algorithm>
#include <utility>

#include "rebalancer/controller/pause.h"
#include "rebalancer/planner/ageing.h"
#include "telemetry/reporting.h"

namespace rebalancer::controller {
namespace {

using namespace std::chrono_literals;

// How long the API server may be out of reach before the cycle fails.
constexpr Duration kLongestOutage = 60s;
constexpr size_t kMostQueuedEvents = 50;

template <typename Notes>
void AdoptNews(const Notes& before, const Notes& after, Notes& ours) {
  for (const auto& [key, note] : after) {
    const auto known = before.find(key);
    if (known == before.end() || known->second != note) ours.insert_or_assign(key, note);
  }
}

}  // namespace

Session::Session(const RunOptions& options, const Cancellation& cancellation,
                 const std::shared_ptr<kube::Credentials>& credentials, policy::Policy policy,
                 Metrics& metrics)
    : Environment(std::move(policy), metrics),
      options(options),
      cancellation(cancellation),
      lease(credentials, options.lease, cancellation),
      credentials_(credentials),
      client_(credentials, cancellation),
      memory_store_(options.state_namespace) {}

Status Session::RunOneCycle(const Reporter& on_report) {
  ASSIGN_OR_RETURN(CycleStart start, BeginCycle());
  if (options.dry_run) {
    RunDry(std::move(start), on_report);
    return absl::OkStatus();
  }
  Status status = RunCycle(*this, std::move(start), on_report);
  while (!events.queued().empty() && events.SendOne(client())) continue;
  wind_up_client_.reset();
  return status;
}

Result<CycleStart> Session::BeginCycle() {
  began_ = std::chrono::floor<Duration>(std::chrono::system_clock::now());
  began_steady_ = Clock::now();
  may_store_ = true;
  CycleStart start = {.deadline = began_ + options.timeout,
                      .background_evictions = options.background_evictions};
  RETURN_IF_ERROR(Recollect());
  if (mirror == nullptr) {
    const kube::Freshness freshness =
        options.dry_run ? kube::Freshness::kCached : kube::Freshness::kCurrent;
    ASSIGN_OR_RETURN(mirror, Mirror::Start(credentials_, freshness, cancellation));
    start.watches_opened = Now();
  }
  RETURN_IF_ERROR(Sync(0ms, start.deadline, {}));
  start.origin = mirror->origin();
  start.origin.time = rebalancer::Now();
  start.origin.paused = pause() == PauseState::kPaused;
  ASSIGN_OR_RETURN(start.circumstances, GatherCircumstances(start.origin, policy, &client_));
  start.circumstances.focus = options.focus;
  others_memory.Impose(start.circumstances);
  memory.Impose(start.circumstances);
  // Listing a large cluster takes a while, and the pause must be fresh.
  if (!options.dry_run && Now() > began_ + 1s) RETURN_IF_ERROR(Recollect());
  return start;
}

void Session::RunDry(CycleStart start, const Reporter& on_report) {
  const planner::Circumstances& circumstances = start.circumstances;
  Memory all = memory;
  all.Include(others_memory);
  start.origin.memory = FormatMemory(all);
  const Time now = circumstances.now;
  LastPlan::Premises premises = {mirror->store().revision(), circumstances.everything_held,
                                 circumstances.held_workloads, circumstances.held_schedulers,
                                 circumstances.steering_fault};
  // Open moves are judged by how long they have taken.
  const bool has_open_moves = !all.open_moves.empty();
  if (last_plan && !has_open_moves && last_plan->premises == premises && last_plan->from <= now &&
      now < last_plan->until) {
    last_plan->report.origin = std::move(start.origin);
    LogDryMoves(last_plan->report.plan);
  } else {
    last_plan.reset();
    const bool ages =
        has_open_moves || planner::MayChangeWithTime(mirror->store(), policy.settings, now);
    last_plan = {std::move(premises), now, ages ? now : now + LastPlan::kLongestLife,
                 DryRun(mirror->cluster(), start.origin, policy, circumstances)};
  }
  on_report(last_plan->report);
}

Instant Session::Now() const {
  return began_ + std::chrono::floor<Duration>(Clock::now() - began_steady_);
}

Status Session::Sync(Duration wait, Instant deadline, const PodObserver& observer) {
  if (events.queued().size() > (wait > 0ms ? 0 : kMostQueuedEvents)) {
    events.SendOne(client());
    wait = 0ms;
  }
  mirror->Sync(wait, {.after_pod = observer});
  // Even at the deadline, the short gap of a renewed watch is no failure.
  const Instant give_up = std::clamp(deadline, Now() + 3s, Now() + kLongestOutage);
  while (!mirror->Health().ok() && !IsCancelled()) {
    if (Now() > give_up || absl::IsPermissionDenied(mirror->Health())) return mirror->Health();
    mirror->Sync(50ms, {.after_pod = observer});
  }
  return IsCancelled() ? absl::CancelledError() : absl::OkStatus();
}

PauseState Session::pause() const {
  if (IsPaused(mirror->store())) return PauseState::kPaused;
  const bool watched =
      mirror->store().coverage(api::Kind::kNamespace) == cluster::Coverage::kComplete;
  return read_pause_ == PauseState::kUnreadable && watched ? PauseState::kRunning : read_pause_;
}

Status Session::Recollect() {
  const Result<bool> annotated = IsPaused(client());
  if (!absl::IsPermissionDenied(annotated.status())) RETURN_IF_ERROR(annotated.status());
  ASSIGN_OR_RETURN(StoredMemory stored, memory_store_.Read(client()));
  read_pause_ = annotated.ok() ? PauseState::kRunning : PauseState::kUnreadable;
  if (annotated.value_or(false) || !stored.paused_in.empty()) read_pause_ = PauseState::kPaused;
  others_memory = std::move(stored.of_others);
  // What we cannot read, we must not write over.
  may_store_ = may_store_ && stored.own;
  if (!stored.own) return absl::OkStatus();
  Memory& found = *stored.own;
  if (memory == stored_memory_) {
    memory = found;
  } else {
    // Another copy may have had the Lease since we last wrote.
    AdoptNews(stored_memory_.workloads, found.workloads, memory.workloads);
    AdoptNews(stored_memory_.schedulers, found.schedulers, memory.schedulers);
    AdoptNews(stored_memory_.open_moves, found.open_moves, memory.open_moves);
    if (found.steering != stored_memory_.steering) memory.steering = found.steering;
  }
  stored_memory_ = std::move(found);
  return absl::OkStatus();
}

Status Session::Remember() {
  memory.Forget(rebalancer::Now());
  if (!may_store_ || memory == stored_memory_) return absl::OkStatus();
  Result<bool> written = memory_store_.Write(client(), memory);
  if (absl::IsAborted(written.status())) {
    RETURN_IF_ERROR(Recollect());
    written = memory_store_.Write(client(), memory);
  }
  ASSIGN_OR_RETURN(may_store_, std::move(written));
  if (may_store_) stored_memory_ = memory;
  return absl::OkStatus();
}

Status Session::Patch(const planner::PodPatch& patch) {
  return client()
      .SendJson({.method = kube::Method::kPatch,
                 .path = kube::ResourcePath("v1", "pods", patch.pod->ns(), patch.pod->name),
                 .body = patch.body,
                 .content_type = "application/strategic-merge-patch+json",
                 .timeout = 10s})
      .status();
}

Status Session::FindConfigMap(const std::string& ns, const std::string& name) {
  return client()
      .SendJson(
          {.path = kube::ResourcePath("v1", "configmaps", ns, name),
           .headers = {{"Accept", "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1"}},
           .timeout = 10s})
      .status();
}

}  // namespace rebalancer::controller
