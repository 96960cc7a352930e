#include "brakes.h"

#include <algorithm>

#include <fmt/format.h>

namespace rebalancer::controller {
namespace {

using planner::Hold;
using planner::HoldReason;

enum class Progress : uint8_t {
  kDone,
  kStarting,  // Or the victim has not gone yet.
  kFitsNowhere,
  kUnanswered,  // No replacement exists, or the scheduler has not looked at it.
};

Progress ProgressOf(const cluster::Cluster& cluster, const std::string& key, const OpenMove& move) {
  const cluster::Workload* workload = cluster.FindWorkload(key);
  const cluster::ControllerRecord* owner = cluster.FindController(key);
  const int32_t wanted =
      owner != nullptr ? std::min(move.replicas, owner->replicas) : move.replicas;
  if (workload == nullptr)
    return owner != nullptr && wanted > 0 ? Progress::kUnanswered : Progress::kDone;
  int32_t ready = 0;
  int32_t placed = 0;
  bool fits_nowhere = false;
  for (const cluster::Pod* pod : workload->pods) {
    const cluster::PodRecord& record = *pod->record;
    ready += pod->live() && record.ready ? 1 : 0;
    placed += pod->holds_room() && record.bound ? 1 : 0;
    fits_nowhere = fits_nowhere || record.IsUnschedulable();
  }
  if (ready >= wanted) return Progress::kDone;
  if (placed >= wanted) return Progress::kStarting;
  return fits_nowhere ? Progress::kFitsNowhere : Progress::kUnanswered;
}

}  // namespace

std::optional<Hold> CheckSchedule(const policy::Pacing& pacing, bool paused, Time now) {
  if (pacing.paused)
    return Hold{HoldReason::kPaused, "paused by the policy", "remove rebalancer.paused"};
  if (paused) return Hold{HoldReason::kPaused, "the cluster is paused", "run `rebalancer resume`"};
  if (policy::IsInside(pacing.time_windows, now)) return std::nullopt;
  return Hold{HoldReason::kOutsideWindow, "outside the policy's time windows",
              "wait for the next window"};
}

Hold MissingReplacement(const std::string& workload) {
  return {HoldReason::kClusterUnhealthy,
          fmt::format("an eviction from {} brought no replacement that the scheduler took up",
                      workload),
          "check its quota, admission webhooks and the scheduler"};
}

Hold BackgroundEviction() {
  return {HoldReason::kReplicasOnTheirWay, "an eviction goes on in the background", "wait"};
}

void ReviewOpenMoves(Memory& memory, const cluster::Cluster& cluster, const policy::Pacing& pacing,
                     planner::Circumstances& circumstances) {
  const Time now = circumstances.now;
  std::optional<Hold> stop;
  std::erase_if(memory.open_moves, [&](const auto& entry) {
    const auto& [key, move] = entry;
    const Progress progress = ProgressOf(cluster, key, move);
    if (progress == Progress::kDone) return true;
    const Duration age = now - move.evicted;
    if (move.awaits_node && progress == Progress::kFitsNowhere) {
      circumstances.replacement_awaits_node = true;
      return false;
    }
    if (progress == Progress::kUnanswered && age < pacing.back_off) {
      stop = MissingReplacement(key);
      return false;
    }
    if (age < (progress == Progress::kStarting ? pacing.ready_timeout : pacing.replacement_timeout))
      return false;
    memory.BackOff(key,
                   progress == Progress::kStarting ? "a replacement never became Ready"
                                                   : "a replacement was never placed",
                   now, pacing);
    return true;
  });
  if (!stop && memory.open_moves.size() >= pacing.max_unready_replacements) {
    stop = {HoldReason::kClusterUnhealthy,
            fmt::format("{} replacements are not Ready yet", memory.open_moves.size()),
            "wait, or raise rebalancer.maxUnreadyReplacements"};
  }
  if (!circumstances.everything_held) circumstances.everything_held = stop;
  memory.Impose(circumstances);
}

}  // namespace rebalancer::controller
