#include "telemetry/reporting.h"

#include <fmt/format.h>
#include <glog/logging.h>

#include "rebalancer/analysis/notices.h"
#include "rebalancer/planner/command.h"

namespace rebalancer::controller {

analysis::CycleReport BeginReport(const cluster::Cluster& cluster, const api::Origin& origin,
                                  const policy::Policy& policy) {
  return {.origin = origin,
          .scheduler = policy.settings.scheduler.description,
          .before = analysis::MeasureBalance(cluster),
          .notices = analysis::Notices(policy.settings)};
}

void NoteSteeringFault(const policy::Policy& policy, const planner::Circumstances& circumstances,
                       analysis::CycleReport& report) {
  if (!policy.settings.steer || !circumstances.steering_fault) return;
  report.notices.push_back(
      fmt::format("Steering is off, so only moves that need none are made: {}.",
                  *circumstances.steering_fault));
}

std::string PurposeOf(const planner::Move& move) {
  using strategies::Tier;
  const Tier tier = TierOf(move.measure);
  if (move.strategy == planner::kRecovery) return "to finish an earlier run's move";
  if (tier == Tier::kCleanUp) return "to clean up";
  return fmt::format("to {} {}", tier <= Tier::kPreferences ? "honour" : "improve",
                     Describe(move.measure));
}

std::string EvictionLogLine(std::string_view message, const planner::Move& move) {
  return fmt::format("{:?} pod={:?} reason={:?} strategy={:?} node={:?} profile={:?}", message,
                     move.pod->FullName(), PurposeOf(move), move.strategy, *move.from,
                     move.profile);
}

void LogDryMoves(const planner::Plan& plan) {
  for (const planner::Move& move : plan.moves)
    VLOG(1) << EvictionLogLine("Evicted pod in dry run mode", move);
}

}  // namespace rebalancer::controller
