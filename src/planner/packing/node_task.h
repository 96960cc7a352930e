#pragma once

#include <optional>
#include <vector>

#include "search/rehearsal.h"

namespace rebalancer::planner {

using PodRef = cluster::Shared<cluster::PodRecord>;

struct PlannedMove {
  PodRef pod;
  Name to;
  int32_t most_together;  // Of its replicas there.
  std::optional<CommandId> command;
};

// Moves off one node that are worth making only together. It outlives the Cluster.
struct NodeTask {
  const ActiveStrategy* by;
  Name node;
  std::vector<PlannedMove> moves;
  std::vector<PodRef> for_pods;  // Those that get the room. None if the node is to be freed.
};

// What one search comes to.
struct PackingPlan {
  std::vector<NodeTask> tasks;
  std::vector<Move> moves;  // Of all the tasks.
  PackingVerdicts verdicts;
  std::vector<HeldPod> held;
};

// The pod as it is now. Null if it has gone.
const cluster::Pod* FindCurrent(const cluster::Cluster& cluster, const cluster::PodRecord& pod);

// How many of the pod's replicas one node may have, however few nodes there are.
int32_t MostTogetherAtAll(const cluster::Pod& pod);

// Why the node cannot take the pod within the strategy's targets and that many replicas.
std::optional<Hold> CheckReceiver(const Rehearsal& rehearsal, const Decision& decision,
                                  cluster::NodeId node, int32_t most_together);

// The pod takes its room on the node, whether or not that is free yet.
void Reserve(const cluster::Pod& pod, cluster::NodeId node, cluster::Trial& trial);

// For the pods that a packing plan has moved, since none moves twice.
Hold AlreadyMoved();

}  // namespace rebalancer::planner
