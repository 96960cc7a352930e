#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "rebalancer/cluster/owner_traits.h"
#include "rebalancer/planner/plan.h"

// What the planner and whoever carries out its moves say to each other. All are plain values, which
// outlive the Cluster that they were made on.
namespace rebalancer::planner {

// Of the step's own pod.
enum class Eviction : uint8_t { kReal, kDryRun };

struct PodPatch {
  cluster::Shared<cluster::PodRecord> pod;
  std::string body;  // A strategic merge patch.
};

// Keeps the replacement off all nodes but those of its move, for a few seconds.
struct Steer {
  cluster::Naming naming;
  std::string name;  // The replacement's, or all of it but the random characters.

  bool operator==(const Steer&) const = default;
};

// Keeps new pods off the node that the step's pod leaves.
struct Fence {
  Time until;
};

// A dry run of the eviction of another pod, without which the step would be in vain.
struct TryEviction {
  cluster::Shared<cluster::PodRecord> pod;
};

using Request = std::variant<Eviction, PodPatch, Steer, Fence, TryEviction>;

// What fenced nodes need now, in this order.
struct FenceChores {
  struct Nomination {
    cluster::Shared<cluster::PodRecord> pod;
    Name node;
  };

  std::vector<Nomination> nominate;  // Pods that room has been made for.
  std::vector<Name> lift;
};

enum class Replacement : uint8_t {
  kPredicted,
  kUnpredicted,  // A pod that is not Ready is cleaned up wherever its replacement goes.
  kAwaitsNode,   // By allowPending.
  kNone,         // The pod has finished, or has no owner.
};

// What a landing on one node would mean, kept to judge the real one.
struct Outlook {
  Name node;
  double chance;
  bool gain;
};

// The move of one pod.
struct Step {
  Move move;
  Replacement replacement = Replacement::kNone;
  // The replacement cannot be placed until the victim has gone.
  bool waits_for_victim = true;
  api::OwnerReference owner;  // The one that users know: the Deployment, not its ReplicaSet.
  // In order. Only the last changes a pod.
  std::vector<Request> begin;
  // Takes `begin` back, where that is possible.
  std::optional<PodPatch> undo;
  // For every node, in name order. Only the first step of a command has them.
  std::vector<Outlook> outlooks;
};

enum class CommandId : uint32_t {};

// Moves that are worth making only together, such as all that empty a node. Carry out the first
// step: the others are decided again on what came of it.
struct Command {
  CommandId id;
  std::vector<Step> steps;
};

// Where a command stands. Its workload makes no other move until it has ended or is withdrawn.
enum class Progress : uint8_t {
  kUnderWay,
  kLate,    // Other moves go ahead of its replacement, so room is kept for that.
  kPutOff,  // Nothing has happened yet, so it counts for nothing.
  kEnded,
  kWithdrawn,  // Nothing has happened, and nothing will.
};

struct CommandReport {
  Progress progress;
  // These last for the rest of the run.
  std::optional<Hold> hold_workload;
  std::optional<Hold> hold_pod;
  std::string replacement_uid;  // Once it has been seen.
};

// Stands for the strategy of an abandoned move, which is no longer known.
inline constexpr std::string_view kRecovery = "Recovery";

// A move that an earlier run began and did not end.
struct AbandonedStep {
  Step step;
  bool can_be_finished;  // Otherwise someone has half undone it.
};

}  // namespace rebalancer::planner
