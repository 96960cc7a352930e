#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "rebalancer/cluster/pod_record.h"
#include "rebalancer/cluster/workload_id.h"
#include "rebalancer/planner/hold.h"
#include "rebalancer/planner/method.h"
#include "rebalancer/strategies/measure.h"

namespace rebalancer::planner {

using Name = cluster::Shared<std::string>;

struct Allowance {
  std::string budget;  // "NS/NAME".
  int32_t disruptions;
};

// These outlive the Cluster that they were made on.
struct Move {
  cluster::Shared<cluster::PodRecord> pod;
  cluster::WorkloadId workload;
  std::string strategy;
  std::string profile;
  strategies::Measure measure = strategies::Measure::kNone;
  Method method = Method::kEvict;
  // In a plan: the pod to go is the one that an earlier move of `pod` brings.
  bool of_replacement = false;
  bool for_measured_usage = false;
  // The replacement may be bound only to the possible landings, which are all equally good.
  bool steered = false;
  bool for_packing = false;  // It frees a node, or makes room on one.
  Name from;
  // The landing that a plan assumes, then the other possible ones, likeliest first. Where the
  // scheduler samples nodes, a plan has only the first few. Empty where no landing is needed or
  // known.
  std::vector<Name> to;
  size_t possible_landings = 0;
  double confidence = 1;
  std::optional<Allowance> allowance;
};

struct HeldPod {
  cluster::Shared<cluster::PodRecord> pod;
  cluster::WorkloadId workload;
  std::string strategy;
  std::shared_ptr<const Hold> hold;
};

// What ConsolidateNodes does with a node.
struct NodeVerdict {
  int64_t millicores = 0;
  int64_t memory_bytes = 0;
  std::optional<double> price;
  size_t moves = 0;          // That free it. None if it is empty already.
  std::optional<Hold> hold;  // Set if it stays.
  std::vector<cluster::Shared<cluster::PodRecord>> kept_by;
};

// What MakeRoomForPendingPods does for a pod: either moves or a hold.
struct RoomVerdict {
  Name node;
  std::vector<Move> moves;
  std::optional<Hold> hold;
};

struct PackingVerdicts {
  std::map<std::string, NodeVerdict> nodes;
  std::map<std::string, RoomVerdict> pending_pods;  // By "NS/NAME".
  // Set without steering: then the verdicts say what would be done, by these moves.
  std::optional<std::vector<Move>> would_move;
  std::optional<Hold> stopped;  // Why nothing more was planned.
};

struct Plan {
  std::vector<Move> moves;
  std::vector<HeldPod> held;  // In name order.
  PackingVerdicts packing;
};

}  // namespace rebalancer::planner
