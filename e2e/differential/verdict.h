#pragma once

#include <set>
#include <string>

#include "harness/scheduler_log.h"
#include "rebalancer/scheduler/scheduler.h"

namespace rebalancer::e2e {

// All that the scheduler shows of one attempt to place a pod.
struct Verdict {
  std::set<std::string> feasible;
  ScoreSheet scores;  // Empty when fewer than two nodes are feasible.

  bool operator==(const Verdict&) const = default;
};

// The model's verdict, given the nodes that it finds feasible.
Verdict VerdictOf(const scheduler::Scheduler& model, const scheduler::Incoming& incoming,
                  const cluster::NodeSet& feasible);

// One line for each node on which they differ.
std::string Differences(const Verdict& predicted, const Verdict& seen);

}  // namespace rebalancer::e2e
