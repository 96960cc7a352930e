#pragma once

#include <cstdint>
#include <optional>

#include "execution/move_state.h"
#include "rebalancer/kube/eviction.h"

namespace rebalancer::controller {

enum class VictimIs : uint8_t { kUntouched, kReleased, kTerminating, kGone };

// Whether the move may go on to disturb its pod.
enum class Clearance : uint8_t {
  kGo,
  kWait,
  kStop,
  kRunEnds,     // Only an undo may still take a moment.
  kLastChance,  // There will be no further Advance in this run.
};

// What a move's next stage depends on. It compares states rather than following events, so a move
// survives a new list, a rebuilt Cluster and the end of the process.
struct Observation {
  VictimIs victim = VictimIs::kUntouched;
  bool victim_must_stay = false;  // By an annotation that it has been given since.
  cluster::Shared<cluster::PodRecord> replacement;
  Arrival arrival = Arrival::kNone;
  // False once the owner has been scaled in or deleted, or a rollout has taken over.
  bool wanted = true;
  bool prompt_owner = true;

  // Observe leaves these to its caller.
  Clearance clearance = Clearance::kGo;
  std::optional<kube::EvictionResult> answer;  // To what the previous Advance asked for.
};

Observation Observe(const TrackedMove& move, const cluster::Cluster& cluster,
                    const planner::Settings& settings, Instant now);

}  // namespace rebalancer::controller
