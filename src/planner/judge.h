#pragma once

#include <map>
#include <optional>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include "checks.h"
#include "destinations.h"
#include "diagnosis.h"
#include "rebalancer/planner/decision.h"
#include "rebalancer/scheduler/scheduler.h"
#include "start_hazards.h"
#include "tally.h"

namespace rebalancer::planner {

// Above this many nodes the scheduler scores a sample.
inline constexpr cluster::NodeId kLargestFullyScored = 100;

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

  void set_detail(Detail detail) { detail_ = detail; }

  strategies::Context context() const;
  bool IsReplacement(const cluster::Pod& pod) const;
  const scheduler::Scheduler& scheduler() const { return scheduler_; }

 private:
  std::optional<Hold> CheckCircumstances(const cluster::Pod& pod) const;
  std::optional<Hold> CheckClaim(const cluster::Pod& pod, const Roll& roll, const Claim& claim,
                                 Method method) const;
  const Destinations& DestinationsFor(const Claim& claim) const;
  Scales ScalesFor(const cluster::Pod& pod, const cluster::PodSpec& spec,
                   std::span<const Claim> claims) const;
  scheduler::Victim TimingOf(const Decision& decision) const;
  std::optional<Hold> CheckQuotas(const Decision& decision) const;
  std::optional<Hold> CheckReplacement(const Roll& roll, std::span<const Claim> claims,
                                       Decision& decision) const;
  std::optional<Hold> Predict(const scheduler::Incoming& incoming, std::span<const Claim> claims,
                              Decision& decision) const;

  Facts facts_;
  const std::vector<ActiveStrategy>& strategies_;
  const Tally& tally_;
  scheduler::Scheduler scheduler_;
  StartHazards hazards_;
  cluster::NodeSet visible_;
  std::optional<Hold> outage_;
  Detail detail_ = Detail::kInWords;
  // By profile, and by whether the move is for balance. They hold for one instant.
  mutable std::map<std::pair<const Profile*, bool>, Destinations> destinations_;
  mutable Time destinations_time_;
};

}  // namespace rebalancer::planner
