#pragma once

#include <map>
#include <optional>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include "eligibility/checks.h"
#include "eligibility/start_hazards.h"
#include "evaluation/decision.h"
#include "evaluation/destinations.h"
#include "evaluation/diagnosis.h"
#include "rebalancer/scheduler/scheduler.h"
#include "search/ledger.h"

namespace rebalancer::planner {

using Verdict = std::variant<Decision, Hold>;

// Decides on one pod at a time. It lasts as long as its Cluster.
class Evaluator {
 public:
  Evaluator(cluster::Cluster& cluster, const Settings& settings, const Circumstances& circumstances,
            const std::vector<ActiveStrategy>& strategies, const Ledger& ledger);

  // The checks that need no prediction. Removes the reasons that fail them; if none is left, says
  // why the first failed.
  std::optional<Hold> Screen(const cluster::Pod& pod, const ReplicaCounts& counts,
                             std::vector<EvictionReason>& reasons) const;
  // Predicts the landing of a screened pod and applies the decision rule. `reasons` are best first.
  // It is steered only to a node of `among`, if that is given.
  Verdict Evaluate(const cluster::Pod& pod, const ReplicaCounts& counts,
                   std::span<const EvictionReason> reasons,
                   const cluster::NodeSet* among = nullptr) const;

  // Evaluate, but for the budgets.
  Verdict Place(const cluster::Pod& pod, const ReplicaCounts& counts,
                std::span<const EvictionReason> reasons, const cluster::NodeSet& among) const;

  // Makes the move in the model: the likeliest landing, and Ready at once.
  void Assume(const Decision& decision, cluster::Trial& trial) const;

  void set_detail(Detail detail) { detail_ = detail; }
  void NoteFreed(cluster::NodeId node) { hazards_.NoteFreed(node); }
  // To learn what steering would do where the policy has it off.
  void PretendToSteer() { wants_steering_ = true; }
  bool Steers() const { return wants_steering_ && !facts_.circumstances.steering_fault; }

  const Facts& facts() const { return facts_; }
  strategies::Context context() const;
  bool IsReplacement(const cluster::Pod& pod) const;
  const scheduler::Scheduler& scheduler() const { return scheduler_; }

 private:
  std::optional<Hold> CheckCircumstances(const cluster::Pod& pod) const;
  std::optional<Hold> CheckReason(const cluster::Pod& pod, const ReplicaCounts& counts,
                                  const EvictionReason& reason, Method method) const;
  const Destinations& DestinationsFor(const EvictionReason& reason, WarmingUp warming_up) const;
  std::optional<Hold> CheckScheduler(const cluster::Pod& pod) const;
  GainRule GainRuleFor(const cluster::Pod& pod, const cluster::PodSpec& spec,
                       std::span<const EvictionReason> reasons) const;
  scheduler::Victim TimingOf(const Decision& decision) const;
  std::optional<Hold> CheckQuotas(const Decision& decision) const;
  std::optional<Hold> CheckReplacement(const ReplicaCounts& counts,
                                       std::span<const EvictionReason> reasons,
                                       const cluster::NodeSet& among, Decision& decision) const;
  // Unset where steering has nothing to say, and only prediction can decide.
  std::optional<Verdict> Aim(std::span<const cluster::PodSpec* const> specs,
                             std::span<const EvictionReason> reasons, cluster::NodeSet among,
                             Decision decision) const;
  Hold WhyNotSteered(const cluster::Pod& pod) const;
  std::optional<Hold> Predict(const scheduler::Incoming& incoming,
                              std::span<const EvictionReason> reasons, Decision& decision) const;

  Facts facts_;
  const std::vector<ActiveStrategy>& strategies_;
  const Ledger& ledger_;
  scheduler::Scheduler scheduler_;
  StartHazards hazards_;
  cluster::NodeSet visible_;
  std::optional<Hold> outage_;
  Detail detail_ = Detail::kInWords;
  bool wants_steering_ = facts_.settings.steer;
  // They hold for one instant.
  mutable std::map<std::pair<const Profile*, WarmingUp>, Destinations> destinations_;
  mutable Time destinations_time_;
};

}  // namespace rebalancer::planner
