#include "reporting.h"

#include <array>

#include <fmt/format.h>
#include <glog/logging.h>

#include "rebalancer/planner/notices.h"

namespace rebalancer::controller {

std::string_view NameOf(Outcome outcome) {
  static constexpr auto kNames =
      std::to_array<std::string_view>({"Gain", "NoGain", "CleanedUp", "AwaitsNode", "StillUnderWay",
                                       "StaysPending", "NoReplacement", "NeverReady", "Undone"});
  static_assert(kNames.size() == static_cast<size_t>(Outcome::kUndone) + 1);
  return kNames[static_cast<size_t>(outcome)];
}

CycleReport BeginReport(const cluster::Cluster& cluster, const api::Origin& origin,
                        const policy::Policy& policy) {
  return {.origin = origin,
          .scheduler = policy.settings.scheduler.description,
          .before = planner::MeasureBalance(cluster),
          .notices = planner::Notices(policy.settings)};
}

std::string PurposeOf(const planner::Move& move) {
  using strategies::Tier;
  const Tier tier = TierOf(move.measure);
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
