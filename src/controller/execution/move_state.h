#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "rebalancer/cluster/cluster.h"
#include "rebalancer/controller/memory.h"
#include "rebalancer/planner/command.h"

namespace rebalancer::controller {

// How far a replacement has come. In order.
enum class Arrival : uint8_t {
  kNone,
  kCreated,  // The scheduler has not looked at it.
  kGated,
  kUnschedulable,
  kBound,
  kAvailable,  // Ready for minReadySeconds, or it has run to completion.
};

// What tells a move's pods from the others.
struct MovePods {
  std::string victim_name;
  std::string victim_uid;
  int32_t replicas = 0;
  std::optional<EarlierPods> earlier;
};

// All that is known about one move, beyond the Step that it carries out.
struct MoveState {
  Stage stage = Stage::kBeginning;
  MovePods pods;
  Instant since;  // The decision, then the request, then the landing.
  // Its command is open, so the run stays for it. Otherwise it only counts against the cap.
  bool awaited = true;
  bool inherited = false;  // From an earlier run, and not looked at yet.
  bool failed = false;     // It has had its strike.

  // Sending.
  size_t answered = 0;  // The requests of this stage that have succeeded.
  int attempts = 0;
  Instant next_attempt;
  bool stored = false;
  bool accepted = false;
  bool may_go_on_in_background = false;  // By the feature gate EvictionsInBackground.
  // For when its command closes.
  planner::Progress closes_as = planner::Progress::kEnded;
  std::optional<planner::Hold> hold;

  // Waiting.
  std::optional<Instant> victim_gone;
  bool waits_for_victim = true;
  bool prompt_owner = true;
  Arrival arrival = Arrival::kNone;
  bool late = false;
  bool landed = false;
  Instant steady_since;
  int32_t restarts = 0;

  // Steering.
  std::optional<Instant> pod_move_made;  // Set while its PodMove may exist.
  bool binding_refused = false;
  Instant next_nomination;
};

// A Step with its state.
struct TrackedMove {
  // For a command, before anything is sent.
  static TrackedMove Begin(planner::Step step, const cluster::Cluster& cluster, Instant now);
  // From an earlier run's state. Its step knows no pod, and has nothing to send.
  static TrackedMove Resume(const cluster::WorkloadId& workload, const OpenMove& stored);
  // From the mark on its pod.
  static TrackedMove Resume(planner::AbandonedStep abandoned, Instant now);

  // Unset where the next run needs no record of it.
  std::optional<OpenMove> Stored() const;

  bool starts_first() const { return StartsReplacementFirst(step.move.method); }
  // We wait for its replacement to become Ready.
  bool is_followed() const {
    return step.replacement == planner::Replacement::kPredicted ||
           step.replacement == planner::Replacement::kAwaitsNode;
  }
  bool CountsAgainstCap() const;
  // No decision is sound meanwhile: the model lacks a pod that is about to come.
  bool HoldsUpOthers(Instant now) const;

  planner::Step step;
  MoveState state;
};

// How long we wait for a landing that need not come at once, since a known one beats a reserved
// one.
inline constexpr Duration kPatience = std::chrono::seconds(2);

}  // namespace rebalancer::controller
