#pragma once

#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "checks.h"
#include "rebalancer/planner/decision.h"
#include "rebalancer/scheduler/scheduler.h"
#include "tally.h"

namespace rebalancer::planner {

using Verdict = std::variant<Decision, Hold>;

// Decides on one pod at a time. It lasts as long as its Cluster.
class Judge {
 public:
  Judge(cluster::Cluster& cluster, const Settings& settings, const Circumstances& circumstances,
        const std::vector<ActiveStrategy>& strategies, const Tally& tally);

  // The checks that need no prediction. Removes the claims that fail them; if none is left, says
  // why the first failed.
  std::optional<Hold> Screen(const cluster::Pod& pod, const Roll& roll,
                             std::vector<Claim>& claims) const;
  // Predicts the landing of a screened pod and applies the decision rule. `claims` are best first.
  Verdict Weigh(const cluster::Pod& pod, const Roll& roll, std::span<const Claim> claims) const;

  // Makes the move in the model: the likeliest landing, and Ready at once.
  void Assume(const Decision& decision, cluster::Trial& trial) const;

  strategies::Context context() const;
  bool IsReplacement(const cluster::Pod& pod) const;
  const scheduler::Scheduler& scheduler() const { return scheduler_; }

 private:
  std::optional<Hold> CheckCircumstances(const cluster::Pod& pod) const;
  std::optional<Hold> CheckClaim(const cluster::Pod& pod, const Roll& roll, const Claim& claim,
                                 Method method) const;
  Scales ScalesFor(const cluster::Pod& pod, std::span<const Claim> claims) const;
  std::optional<Hold> Predict(const scheduler::Incoming& incoming, std::span<const Claim> claims,
                              Decision& decision) const;

  Facts facts_;
  const std::vector<ActiveStrategy>& strategies_;
  const Tally& tally_;
  scheduler::Scheduler scheduler_;
  cluster::NodeSet visible_;
  std::optional<Hold> outage_;
};

}  // namespace rebalancer::planner
