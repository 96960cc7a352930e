#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "rebalancer/cluster/cluster.h"
#include "rebalancer/controller/cycle_report.h"
#include "rebalancer/planner/decision.h"
#include "rebalancer/policy/policy.h"
#include "stamps.h"

namespace rebalancer::controller {

// What a look at a flight has found.
enum class Sighting : uint8_t {
  kNothingNew,
  kLanded,        // See landed_on().
  kReady,         // The replacement is available.
  kOver,          // The workload may make its next move.
  kNotNeeded,     // The owner has been scaled in or deleted, or a rollout has begun.
  kNeverEvicted,  // The request whose answer was lost has had no effect.
  kUnanswered,    // No replacement was made, or the scheduler never looked at it.
  kStaysPending,
  kNeverReady,
};

// Follows one move in the model, from the eviction or release until the workload is at rest. It
// compares states rather than following events, so it survives a new list and a rebuilt Cluster.
class Flight {
 public:
  Flight(const planner::Decision& decision, const cluster::Cluster& cluster,
         const policy::Pacing& pacing);

  // Its waits count from now.
  void RestartClock() { stage_began_ = began_ = Clock::now(); }

  // Call until it gives kNothingNew or an ending. kLanded and kReady come once each.
  Sighting Look(const cluster::Cluster& cluster);

  // No decision is sound until it has landed: the model lacks a pod that is about to come.
  bool HoldsUpOthers() const;
  // Its replacement is expected, but not yet.
  bool IsLate() const {
    return stage_ == Stage::kPlacing && kind_ == planner::Replacement::kPredicted &&
           !HoldsUpOthers();
  }
  bool LacksReadyReplacement() const { return stage_ != Stage::kLingering && IsFollowed(); }
  bool HasTakenEffect() const { return took_effect_; }
  // A Job backs off for minutes before it replaces a pod, and an operator does as it sees fit.
  bool HasPromptOwner() const {
    return owner_kind_ != cluster::OwnerKind::kJob && owner_kind_ != cluster::OwnerKind::kOther;
  }
  bool HasAvailableReplacement(const cluster::Cluster& cluster) const;

  const planner::Move& move() const { return move_; }
  const api::OwnerReference& owner() const { return owner_; }
  planner::Replacement kind() const { return kind_; }
  int32_t replicas() const { return replicas_; }
  const std::string& landed_on() const { return landed_on_; }
  const std::string& replacement_uid() const { return replacement_uid_; }
  // A node that was added since the decision has none.
  std::optional<planner::Outlook> OutlookOfLanding() const;

 private:
  enum class Stage : uint8_t { kPlacing, kStarting, kLingering };

  bool IsFollowed() const {
    return kind_ == planner::Replacement::kPredicted || kind_ == planner::Replacement::kAwaitsNode;
  }
  void LookAtVictim(const cluster::Store& store);
  const cluster::PodRecord* FindReplacement(const cluster::Workload* workload) const;
  bool IsStillWanted(const cluster::Cluster& cluster, const cluster::PodRecord* replacement) const;
  Sighting LookWhilePlacing(const cluster::PodRecord* replacement);
  Sighting LookWhileStarting(const cluster::Cluster& cluster);

  const policy::Pacing* pacing_;
  planner::Move move_;
  planner::Replacement kind_;
  cluster::OwnerKind owner_kind_;
  api::OwnerReference owner_;  // The one that users know: the Deployment, not its ReplicaSet.
  bool owner_was_read_;
  bool waits_for_victim_;
  int32_t replicas_;
  std::vector<planner::Outlook> outlooks_;
  std::set<std::string> earlier_uids_;

  Stage stage_ = Stage::kPlacing;
  Clock::time_point began_ = Clock::now();
  Clock::time_point stage_began_ = began_;
  bool took_effect_ = false;
  std::optional<Clock::time_point> victim_gone_;
  std::string landed_on_;
  std::string replacement_uid_;
};

}  // namespace rebalancer::controller
