#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "rebalancer/cluster/cluster.h"
#include "rebalancer/planner/circumstances.h"
#include "rebalancer/planner/command.h"
#include "rebalancer/planner/plan.h"
#include "rebalancer/planner/settings.h"

namespace rebalancer::planner {

// Picks the moves of one run, one command at a time:
//
//   do {
//     planner.BeginPass();
//     while (planner.HasWork()) {
//       if (auto command = planner.Next()) { /* carry it out, and Report what comes of it */ }
//     }
//   } while (/* the pass made a move, which may have unblocked others */);
class Planner {
 public:
  // Both must outlive it.
  Planner(const Settings& settings, const Circumstances& circumstances);
  ~Planner();

  // Comes first, and again after each rebuild; the pass goes on where it was.
  void Attach(cluster::Cluster& cluster);
  // Puts waiting pods where they are about to go. Call it again when new ones have appeared.
  void PlaceWaitingPods();

  // Lines up every workload that has something to move.
  void BeginPass();
  // False once the pass is over, or all that is left of it waits for a command to end.
  bool HasWork() const;
  // Looks at one workload or node, so it returns soon. The command is under way from then on.
  std::optional<Command> Next();
  void Report(CommandId id, const CommandReport& report);
  // The first of `nodes` that the waiting replacement of a steered command still fits. Null if
  // none.
  Name Retarget(CommandId id, const cluster::PodRecord& replacement, std::span<const Name> nodes);

  // Counts a move that was begun before this run, as a command that is under way.
  CommandId Adopt(const Move& move);
  // The limit that one more eviction of this pod would pass.
  std::optional<Hold> CheckLimits(const cluster::PodRecord& pod) const;

  // Ask now and then, and once more after Finish.
  FenceChores TendFences();
  // Room has been made for a pod that does not have it yet.
  bool AwaitsHandOver() const;
  // Gives up the nodes that are not clear yet.
  void Finish();
  const PackingVerdicts& packing() const;

  // The pods that were proposed and stay, as of their workload's last turn. In name order.
  std::vector<HeldPod> Held() const;

  struct Opinion {
    std::vector<std::string> proposed_by;  // Strategies.
    std::optional<Move> move;
    std::optional<Hold> hold;  // Neither is set when no strategy proposes the pod.
  };
  // What would be decided if this pod, or the node that is to be emptied of it, came first.
  Opinion OpinionOn(const cluster::Pod& pod);

  // Runs to the end, making each move in the model, which it leaves as it would be afterwards.
  Plan PlanAll();
  // After PlanAll, and last of all: how many more pods steering could move to a better place.
  size_t CountRepairsBySteering();

 private:
  struct State;

  void AssumePass(cluster::Trial& trial, std::vector<Move>& moves);

  std::unique_ptr<State> state_;
};

Plan MakePlan(cluster::Cluster& cluster, const Settings& settings,
              const Circumstances& circumstances);

// The spec with which a live pod's replacement would be stored. Its own, if that would be refused.
const cluster::PodSpec& SpecOfReplacement(const cluster::Cluster& cluster, const cluster::Pod& pod);

// The moves that earlier runs left half done, found by the marks on their pods.
std::vector<AbandonedStep> FindAbandonedSteps(const cluster::Store& store);

// What the pod itself says against being evicted, which no policy overrides.
std::optional<Hold> CheckOwnWishes(const cluster::PodRecord& pod, const Settings& settings,
                                   Time now);

// Makes a ReplicaSet with one pod too many remove this one.
PodPatch RemoveFirstOnScaleIn(const cluster::Shared<cluster::PodRecord>& pod);

}  // namespace rebalancer::planner
