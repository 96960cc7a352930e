#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "rebalancer/base/status.h"
#include "rebalancer/base/time.h"
#include "rebalancer/cluster/cluster.h"
#include "rebalancer/planner/circumstances.h"
#include "rebalancer/policy/policy.h"

namespace rebalancer::controller {

// A time in which something makes no moves.
struct BackOff {
  Time until;
  int32_t strikes = 0;  // Each doubles the next back-off.
  std::string why;

  bool operator==(const BackOff&) const = default;
};

// How a run left a workload that it balanced.
struct Repair {
  Time at;
  int32_t excess_left = 0;
  bool complete = false;  // Nothing was left to move.

  bool operator==(const Repair&) const = default;
};

struct WorkloadNote {
  BackOff back_off;
  std::optional<Repair> repair;

  bool operator==(const WorkloadNote&) const = default;
};

struct SchedulerNote {
  BackOff back_off;
  std::vector<bool> surprises;  // For each of the latest landings, oldest first.

  int CountSurprises() const;
  bool operator==(const SchedulerNote&) const = default;
};

// The stages of a move; see advance.h.
enum class Stage : uint8_t {
  kBeginning,
  kPutOff,
  kRequested,  // Sent, or about to be, and not yet seen to have had an effect.
  kVetoed,     // By a webhook, which may remove the pod all the same.
  kPlacing,
  kStarting,
  kProbation,
  kFinishing,  // The replacement was started first, and the old pod is to be evicted.
  kUndoing,
  kVictimLeaving,
  kClosed,
};

// Tells the pods that a workload had before a move from those that came later.
struct EarlierPods {
  Time newest;
  // Those made in that second, unless it was so long before that no later pod can share it.
  std::vector<std::string> newest_uids;

  bool operator==(const EarlierPods&) const = default;
};

// An eviction whose workload has not recovered yet.
struct OpenMove {
  Time since;            // The eviction, and later the landing.
  int32_t replicas = 0;  // Before the eviction.
  bool awaits_node = false;
  Stage stage = Stage::kPlacing;
  bool failed = false;  // It has had its strike.
  std::string victim_name;
  std::string victim_uid;
  std::optional<Time> victim_gone;
  // Where these are not known, the workload has recovered when all its replicas have.
  std::optional<EarlierPods> earlier_pods;
  // In probation.
  Time steady_since;
  int32_t restarts = 0;

  bool operator==(const OpenMove&) const = default;
};

// What one run leaves for the next.
struct Memory {
  static constexpr int64_t kFormatVersion = 1;
  // Keeps the ConfigMap well under its limit of 1 MiB.
  static constexpr size_t kMostWorkloads = 1000;
  static constexpr size_t kLandingsKept = 20;
  static constexpr int kMostSurprises = 3;

  std::map<cluster::WorkloadId, WorkloadNote> workloads;
  std::map<std::string, SchedulerNote> schedulers;
  std::map<cluster::WorkloadId, OpenMove> open_moves;
  SchedulerNote steering;  // A surprise is a steered landing that missed.
  // Set while a run steers, so that the next cleans up after it even if steering is off by then.
  bool pod_moves_may_remain = false;

  void AddBackOff(const cluster::WorkloadId& workload, std::string why, Time now,
                  const policy::Pacing& pacing);
  void CoolDown(const cluster::WorkloadId& workload, Time now, const policy::Pacing& pacing);
  // A surprise is a landing that was no gain and that the model gave under 1%.
  void NoteLanding(const std::string& scheduler, bool surprise, Time now,
                   const policy::Pacing& pacing);
  void NoteSteeredLanding(bool missed, Time now, const policy::Pacing& pacing);
  int SurprisesOf(const std::string& scheduler) const;
  // Backs off if the previous repair had been undone. `excess_found` is from before this one.
  void NoteRepair(const cluster::WorkloadId& workload, int32_t excess_found, Repair repair,
                  const policy::Pacing& pacing);
  // Takes over the back-offs that last longer than its own, and the open moves that it lacks.
  void Include(const Memory& other);
  // Drops what has lapsed, and the least pressing notes beyond the bound.
  void Forget(Time now);

  // Adds the back-offs that last beyond circumstances.now.
  void Impose(planner::Circumstances& circumstances) const;

  bool operator==(const Memory&) const = default;
};

std::string FormatMemory(const Memory& memory);
// Empty text is an empty memory. A later format is refused.
Result<Memory> ParseMemory(std::string_view text);

}  // namespace rebalancer::controller
