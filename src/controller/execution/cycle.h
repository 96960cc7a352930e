#pragma once

#include <functional>
#include <optional>

#include "execution/environment.h"
#include "rebalancer/analysis/cycle_report.h"

namespace rebalancer::controller {

using Reporter = std::function<void(const analysis::CycleReport&)>;

struct CycleStart {
  api::Origin origin;
  planner::Circumstances circumstances;
  Instant deadline;
  std::optional<Instant> watches_opened;  // If that was for this cycle.
  bool background_evictions = false;
};

// One cycle of `run`: evicts and observes until nothing is left to do, or the time is up. The view
// and the stored state must just have been read. `on_report` is called even if it fails.
Status RunCycle(Environment& environment, CycleStart start, const Reporter& on_report);

}  // namespace rebalancer::controller
