#pragma once

#include "rebalancer/kube/eviction.h"
#include "rebalancer/planner/plan.h"
#include "session.h"

namespace rebalancer::controller {

// Sends one eviction with the policy's grace period. For an accepted one, call NoteEviction.
kube::EvictionResult Evict(Session& session, const cluster::PodRecord& pod,
                           const std::string& reason);

// The log line, the metric and the Event of an eviction that took effect.
void NoteEviction(Session& session, const planner::Move& move);
// The same for one that was refused for good.
void NoteRefusal(Session& session, const planner::Move& move, const std::string& why);

// Finishes or undoes the start-first moves that an earlier run left, and holds their workloads.
Status RecoverReleasedPods(Session& session, planner::Circumstances& circumstances);

}  // namespace rebalancer::controller
