#include "execution/brakes.h"

#include <deque>
#include <utility>

#include <fmt/format.h>

#include "execution/advance.h"

namespace rebalancer::controller {

using planner::Hold;
using planner::HoldReason;

std::optional<Hold> CheckSchedule(const policy::Pacing& pacing, PauseState pause, Time now) {
  if (pacing.paused)
    return Hold{HoldReason::kPaused, "paused by the policy", "remove rebalancer.paused"};
  if (pause == PauseState::kPaused)
    return Hold{HoldReason::kPaused, "the cluster is paused", "run `rebalancer resume`"};
  if (pause == PauseState::kUnreadable)
    return Hold{HoldReason::kCannotTell, "we may not read whether the cluster is paused",
                "grant get on the Namespace kube-system"};
  if (policy::IsInside(pacing.time_windows, now)) return std::nullopt;
  return Hold{HoldReason::kOutsideWindow, "outside the policy's time windows",
              "wait for the next window"};
}

void ApplyBrakes(const std::vector<const TrackedMove*>& moves, const policy::Pacing& pacing,
                 planner::Circumstances& circumstances) {
  std::optional<Hold> stop;
  size_t unready = 0;
  circumstances.replacement_awaits_node = false;
  for (const TrackedMove* move : moves) {
    const MoveState& state = move->state;
    // These will make way by themselves, so a run waits for them rather than giving up.
    const bool nearly_done = state.stage == Stage::kRequested ||
                             (state.stage == Stage::kProbation && state.restarts == 0);
    unready += move->CountsAgainstCap() && !nearly_done ? 1 : 0;
    if (state.stage != Stage::kPlacing) continue;
    if (state.arrival == Arrival::kUnschedulable &&
        move->step.replacement == planner::Replacement::kAwaitsNode)
      circumstances.replacement_awaits_node = true;
    const bool overdue = state.prompt_owner && state.arrival <= Arrival::kCreated &&
                         !state.landed && (state.victim_gone || state.failed);
    if (overdue && circumstances.now < state.since + pacing.back_off) {
      stop = {HoldReason::kClusterUnhealthy,
              fmt::format("an eviction from {} brought no replacement that the scheduler took up",
                          move->step.move.workload.text()),
              "check its quota, admission webhooks and the scheduler"};
    }
  }
  if (!stop && unready >= pacing.max_unready_replacements) {
    stop = {HoldReason::kClusterUnhealthy,
            fmt::format("{} replacements are not Ready yet", unready),
            "wait, or raise rebalancer.maxUnreadyReplacements"};
  }
  if (!circumstances.everything_held) circumstances.everything_held = stop;
}

void ReviewOpenMoves(Memory memory, const cluster::Cluster& cluster, const policy::Policy& policy,
                     planner::Circumstances& circumstances) {
  const Time now = circumstances.now;
  std::deque<TrackedMove> moves;
  std::vector<const TrackedMove*> open;
  for (const auto& [workload, stored] : memory.open_moves) {
    TrackedMove& move = moves.emplace_back(TrackedMove::Resume(workload, stored));
    const Observation seen = Observe(move, cluster, policy.settings, now);
    for (std::optional<Stage> before;
         std::exchange(before, move.state.stage) != move.state.stage;) {
      Transition next = Advance(move, seen, now, policy.pacing);
      move.state = std::move(next.state);
      for (const Effect& effect : next.effects) {
        if (const auto* strike = std::get_if<effect::Strike>(&effect))
          memory.AddBackOff(workload, strike->why, now, policy.pacing);
      }
    }
    open.push_back(&move);
  }
  ApplyBrakes(open, policy.pacing, circumstances);
  memory.Impose(circumstances);
}

}  // namespace rebalancer::controller
