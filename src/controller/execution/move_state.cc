#include "execution/move_state.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace rebalancer::controller {
namespace {

using std::chrono::seconds;

EarlierPods EarlierPodsOf(const cluster::Workload& workload, Instant now) {
  constexpr std::chrono::minutes kClockSkew(5);
  EarlierPods earlier;
  for (const cluster::Pod* pod : workload.pods)
    earlier.newest = std::max(earlier.newest, pod->record->created);
  if (earlier.newest + kClockSkew < now) return earlier;
  for (const cluster::Pod* pod : workload.pods) {
    if (pod->record->created == earlier.newest) earlier.newest_uids.push_back(pod->record->uid);
  }
  return earlier;
}

}  // namespace

TrackedMove TrackedMove::Begin(planner::Step step, const cluster::Cluster& cluster, Instant now) {
  const cluster::Workload& workload = *cluster.FindWorkload(step.move.workload);
  MoveState state = {
      .pods = {step.move.pod->name, step.move.pod->uid,
               workload.census.Total(cluster::Counting::kLive), EarlierPodsOf(workload, now)},
      .since = now,
      .waits_for_victim = step.waits_for_victim};
  return {std::move(step), std::move(state)};
}

TrackedMove TrackedMove::Resume(const cluster::WorkloadId& workload, const OpenMove& stored) {
  using enum planner::Replacement;
  const bool knows_victim = !stored.victim_uid.empty();
  return {{.move = {.workload = workload},
           .replacement = stored.awaits_node ? kAwaitsNode : kPredicted},
          {.stage = stored.stage,
           .pods = {stored.victim_name, stored.victim_uid, stored.replicas, stored.earlier_pods},
           .since = stored.since,
           .awaited = false,
           .inherited = true,
           .failed = stored.failed,
           .victim_gone = knows_victim ? stored.victim_gone : stored.since,
           .steady_since = stored.steady_since,
           .restarts = stored.restarts}};
}

TrackedMove TrackedMove::Resume(planner::AbandonedStep abandoned, Instant now) {
  const cluster::PodRecord& pod = *abandoned.step.move.pod;
  MoveState state = {
      .stage = abandoned.can_be_finished ? Stage::kStarting : Stage::kUndoing,
      .pods = {pod.name, pod.uid, std::numeric_limits<int32_t>::max()},
      .since = now,
      .inherited = true,
      .closes_as = planner::Progress::kWithdrawn,
      .hold = planner::Hold{planner::HoldReason::kReplicasOnTheirWay,
                            "an earlier run's move has only just been wound up", "run again"},
      .landed = true};
  return {std::move(abandoned.step), std::move(state)};
}

std::optional<OpenMove> TrackedMove::Stored() const {
  using enum Stage;
  // A move that starts its replacement first is recorded on its pod.
  if (starts_first() || (!CountsAgainstCap() && state.stage != kVetoed)) return std::nullopt;
  OpenMove stored = {.since = std::chrono::floor<seconds>(state.since),
                     .replicas = state.pods.replicas,
                     .awaits_node = step.replacement == planner::Replacement::kAwaitsNode,
                     .stage = state.stage == kBeginning ? kRequested : state.stage,
                     .failed = state.failed,
                     .victim_name = state.pods.victim_name,
                     .victim_uid = state.pods.victim_uid,
                     .earlier_pods = state.pods.earlier};
  if (state.victim_gone) stored.victim_gone = std::chrono::floor<seconds>(*state.victim_gone);
  if (state.stage == kProbation) {
    stored.steady_since = std::chrono::ceil<seconds>(state.steady_since);
    stored.restarts = state.restarts;
  }
  return stored;
}

bool TrackedMove::CountsAgainstCap() const {
  using enum Stage;
  if (state.stage == kBeginning) return state.stored;
  if (state.stage == kVetoed) return state.awaited || state.failed;
  return is_followed() && state.stage != kPutOff && state.stage < kVictimLeaving;
}

bool TrackedMove::HoldsUpOthers(Instant now) const {
  if (state.stage == Stage::kBeginning || state.stage == Stage::kRequested) return true;
  if (state.stage != Stage::kPlacing || !state.awaited) return false;
  // We know where it will land, so other moves need not wait for the scheduler to try again.
  if (state.pod_move_made &&
      (state.binding_refused || (state.waits_for_victim && !state.victim_gone)))
    return false;
  const bool due = is_followed() && state.prompt_owner && state.arrival != Arrival::kGated &&
                   (!state.waits_for_victim || state.victim_gone);
  return due || now < state.since + kPatience;
}

}  // namespace rebalancer::controller
