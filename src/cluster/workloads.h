#pragma once

#include <deque>
#include <string>

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include "rebalancer/cluster/store.h"
#include "rebalancer/cluster/workload.h"

namespace rebalancer::cluster {

// Sorts pods into workloads, and workloads into families.
class Workloads {
 public:
  explicit Workloads(const Store& store);

  Workload& Of(const PodRecord& pod);
  const Workload* Find(const WorkloadId& id) const;
  const ControllerRecord* FindController(const WorkloadId& id) const;
  const std::deque<Workload>& all() const { return workloads_; }

 private:
  Family& FamilyOf(const std::string& ns, const std::string& kind, const std::string& name);
  void LinkOwner(Workload& workload, const PodRecord& pod);

  const Store& store_;
  std::deque<Workload> workloads_;
  absl::flat_hash_map<std::string, Workload*> by_id_;
  absl::node_hash_map<std::string, Family> families_;
  const void* last_owners_ = nullptr;
  Workload* last_workload_ = nullptr;
};

}  // namespace rebalancer::cluster
