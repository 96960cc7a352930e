#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rebalancer/analysis/balance.h"
#include "rebalancer/api/origin.h"
#include "rebalancer/planner/plan.h"

namespace rebalancer::analysis {

enum class Outcome : uint8_t {
  kGain,
  kNoGain,
  kCleanedUp,      // No landing was needed.
  kAwaitsNode,     // By allowPending.
  kStillUnderWay,  // The run ended first; the next one looks at it.
  kStaysPending,
  kNoReplacement,
  kNeverReady,
  kUndone,  // A replacement that was started first has been dropped, and the pod kept.
};

// As in the JSON output: "NoGain".
std::string_view NameOf(Outcome outcome);

struct MoveResult {
  Outcome outcome = Outcome::kStillUnderWay;
  std::string landed;  // Empty when no replacement was seen to land.
};

// What one `plan`, or one cycle of `run`, comes to.
struct CycleReport {
  api::Origin origin;
  std::string scheduler;  // Config::description.
  Balance before;
  Balance after;
  planner::Plan plan;
  // For `run`: one for each of plan.moves.
  std::optional<std::vector<MoveResult>> results;
  // Things to say once, such as a strategy that the scheduler would undo.
  std::vector<std::string> notices;
};

}  // namespace rebalancer::analysis
