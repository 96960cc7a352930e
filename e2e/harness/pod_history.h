#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "harness/json.h"

namespace rebalancer::e2e {

// A pod at one moment.
struct PodState {
  static PodState Of(const Json& pod);

  std::string id() const { return name_space + "/" + name; }  // As the product prints it.
  std::string path() const { return "/api/v1/namespaces/" + name_space + "/pods/" + name; }
  bool finished() const { return phase == "Succeeded" || phase == "Failed"; }
  bool live() const { return !terminating && !gone && !finished(); }
  bool serving() const { return live() && ready; }

  std::string uid;
  std::string name_space;
  std::string name;
  std::string workload;  // Its "app" label.
  std::string node;
  std::string phase;
  bool ready = false;
  bool unschedulable = false;
  bool terminating = false;
  bool gone = false;
  std::string disruption;  // "EvictionByEvictionAPI", "PreemptionByScheduler" or empty.
  int64_t version = 0;
  std::chrono::steady_clock::time_point seen;
};

struct ObservedMove {
  std::string workload;
  std::string pod;  // "NS/NAME" of the victim.
  std::string from;
  std::string to;  // Empty if no replacement was bound.
};

// Every change to every pod, in the API server's order.
struct PodHistory {
  // The fewest Ready replicas left just after one stopped serving; the present count if none did.
  // With N replicas, N - 1 means "one at a time, each after the last is Ready".
  int FewestReady(const std::string& workload) const;

  // The most evicted pods, at any one time, that had no Ready replacement yet. Without a name,
  // over all workloads together.
  int MostInFlight(const std::string& workload = "") const;

  // Evictions in order, each paired with the next pod of its workload to be bound.
  std::vector<ObservedMove> Moves() const;

  std::vector<std::string> Preempted() const;

  std::vector<PodState> changes;
};

}  // namespace rebalancer::e2e
