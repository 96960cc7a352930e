#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "rebalancer/report/report.h"

namespace rebalancer::report {

// The one failure that would take all of a workload's several replicas. In rising order.
enum class Exposure : uint8_t { kNone, kZone, kNode };

struct Figures {
  int64_t zone_excess = 0;
  int64_t node_excess = 0;
  // Workloads of several replicas. One on a single node is in a single zone too.
  int64_t in_one_zone = 0;
  int64_t on_one_node = 0;
  int64_t single_replicas = 0;
};

struct WorkloadDigest {
  std::string key;
  std::string name;
  // Null for pods that have no replicas to balance.
  const analysis::WorkloadBalance* before = nullptr;
  const analysis::WorkloadBalance* after = nullptr;
  Exposure exposure_before = Exposure::kNone;
  Exposure exposure_after = Exposure::kNone;
  std::vector<size_t> moves;  // Into Plan::moves.
  std::vector<const planner::HeldPod*> held;
};

// A zone that could take more replicas if it had nodes, or room on them.
struct Shortage {
  std::string zone;
  bool has_nodes = false;
  std::vector<const WorkloadDigest*> workloads;  // Those that lack room there.
};

// A plan by workload, as every format tells it. It points into the PlanView's report.
struct Digest {
  explicit Digest(const PlanView& view);
  Digest(const Digest&) = delete;
  Digest& operator=(const Digest&) = delete;

  const PlanView& view;
  const analysis::CycleReport& cycle;
  size_t zones = 0;  // That have a name and a node.
  Figures before;
  Figures after;
  std::vector<WorkloadDigest> workloads;  // Those in focus, worst first.
  std::vector<Shortage> shortages;
  std::vector<std::string> notices;
};

// A topologySpreadConstraints entry, on one line, that leaves a pod Pending for such a zone.
std::string SpreadConstraintFor(const Digest& digest);

}  // namespace rebalancer::report
