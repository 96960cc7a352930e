#pragma once

#include <functional>

#include "rebalancer/controller/cycle_report.h"
#include "session.h"

namespace rebalancer::controller {

using Reporter = std::function<void(const CycleReport&)>;

// One cycle of `run`: evicts and observes until nothing is left to do, or the time is up.
// `on_report` is called unless it fails before it has begun to plan.
Status RunCycle(Session& session, const Reporter& on_report);

// One cycle of `run --dry-run`.
Status RunDryCycle(Session& session, const Reporter& on_report);

}  // namespace rebalancer::controller
