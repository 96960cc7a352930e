#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "rebalancer/cluster/cluster.h"
#include "rebalancer/planner/circumstances.h"
#include "rebalancer/planner/decision.h"
#include "rebalancer/planner/plan.h"
#include "rebalancer/planner/settings.h"

namespace rebalancer::planner {

// Picks the moves of one run, one at a time. `plan` and `run` drive it alike:
//
//   do {
//     planner.BeginPass();
//     while (planner.HasWork()) {
//       if (auto decision = planner.Step()) { planner.Record(*decision); /* assume or evict */ }
//     }
//   } while (/* the pass made a move, which may have unblocked others */);
class Planner {
 public:
  // Both must outlive it. It notes in `circumstances` when a replacement is left waiting for a
  // node.
  Planner(const Settings& settings, Circumstances& circumstances);
  ~Planner();

  // Comes first, and again after each rebuild; the pass goes on where it was.
  void Attach(cluster::Cluster& cluster);
  // Puts waiting pods where they are about to go. Call it again when new ones have appeared.
  void PlaceWaitingPods();

  // Lines up every workload that has something to move.
  void BeginPass();
  // False once the pass is over, or all that is left of it waits for Resume.
  bool HasWork() const;
  // Looks at one workload or node, so it returns soon. A decision is good until the Cluster
  // changes.
  std::optional<Decision> Step();

  // Counts the move against the limits, and passes over its workload until Resume.
  void Record(const Decision& decision);
  // Takes back the count of a move whose eviction was refused.
  void Uncount(const Move& move);
  // Counts an eviction that was begun before this run and still goes on.
  void CountOngoing(const cluster::PodRecord& pod);
  // Lines the workload up again.
  void Resume(const std::string& workload);

  // For `plan`: makes the move in the model, and resumes its workload.
  void Assume(const Decision& decision);
  // For `run`: keeps room on `node` for the late replacement of `pod`, until Release.
  void Reserve(cluster::Shared<cluster::PodRecord> pod, const std::string& node);
  void Release(const cluster::PodRecord& pod);

  // The pods that were proposed and stay, as of their workload's last step. In name order.
  std::vector<HeldPod> Held() const;

  struct Opinion {
    std::vector<std::string> proposed_by;  // Strategies.
    std::optional<Move> move;
    std::optional<Hold> hold;  // Neither is set when no strategy proposes the pod.
  };
  // What would be decided if this pod came first.
  Opinion OpinionOn(const cluster::Pod& pod);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

// Runs the planner to its end, assuming each move. Leaves `cluster` as it would be afterwards.
Plan MakePlan(cluster::Cluster& cluster, const Settings& settings, Circumstances circumstances);

}  // namespace rebalancer::planner
