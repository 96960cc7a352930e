#pragma once

#include <string>
#include <vector>

#include "rebalancer/analysis/cycle_report.h"
#include "rebalancer/planner/circumstances.h"
#include "rebalancer/planner/plan.h"
#include "rebalancer/policy/policy.h"

namespace rebalancer::controller {

// The report's parts that are known before the first move.
analysis::CycleReport BeginReport(const cluster::Cluster& cluster, const api::Origin& origin,
                                  const policy::Policy& policy);

// Says so if the policy asks for steering and there is none.
void NoteSteeringFault(const policy::Policy& policy, const planner::Circumstances& circumstances,
                       analysis::CycleReport& report);

// `message` with the keys that upstream logs for an eviction, in klog's structured form.
std::string EvictionLogLine(std::string_view message, const planner::Move& move);

// "to improve the spread over zones".
std::string PurposeOf(const planner::Move& move);

void LogDryMoves(const planner::Plan& plan);

}  // namespace rebalancer::controller
