#pragma once

#include <optional>
#include <vector>

#include "eligibility/start_hazards.h"
#include "evaluation/decision.h"
#include "evaluation/destinations.h"

// Choosing where a replacement lands.
namespace rebalancer::planner {

// Unset where the replacement could not be told by its name from another workload's pods.
std::optional<Steer> SteerFor(const cluster::Cluster& cluster, const cluster::Pod& pod);

// Takes out of `nodes` those to which we never send a pod. If none is left, says why.
std::optional<Hold> RuleOutTargets(const cluster::NodeIndex& index, const cluster::PodSpec& spec,
                                   const Destinations& destinations,
                                   std::vector<StartHazard> hazards, cluster::NodeSet& nodes);

// The best of `gains` by the decision's gain rule, the scheduler's favourite first.
std::vector<cluster::NodeId> RankTargets(const scheduler::Scheduler& scheduler,
                                         const Decision& decision, const cluster::NodeSet& gains);

}  // namespace rebalancer::planner
