#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "rebalancer/analysis/cycle_report.h"
#include "rebalancer/planner/hold.h"

namespace rebalancer::controller {

// A dry run's report, which stands while its premises and the policy do. Nothing is ever evicted on
// the strength of one.
struct LastPlan {
  static constexpr std::chrono::minutes kLongestLife{10};

  struct Premises {
    uint64_t revision;
    std::optional<planner::Hold> everything_held;
    std::map<cluster::WorkloadId, planner::Hold> held_workloads;
    std::map<std::string, planner::Hold> held_schedulers;
    std::optional<std::string> steering_fault;

    bool operator==(const Premises&) const = default;
  };

  Premises premises;
  Time from;
  Time until;
  analysis::CycleReport report;
};

}  // namespace rebalancer::controller
