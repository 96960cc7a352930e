#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "rebalancer/cluster/node_index.h"
#include "rebalancer/cluster/pod_groups.h"
#include "rebalancer/cluster/rule_book.h"
#include "rebalancer/cluster/store.h"
#include "rebalancer/cluster/volume_use.h"
#include "rebalancer/cluster/workload.h"

namespace rebalancer::cluster {

class Workloads;

struct NodeLoad {
  Resources requested;
  ScoredRequests scored;
  ScoredRequests scored_without_sidecars;
  std::vector<const Pod*> pods;  // Those that hold room.
};

// An indexed view of a Store, in which pods can be moved without touching the store. It points into
// the store, so drop it when a StoreChange needs a rebuild, and before Store::Clear or
// Store::Sweep. Not thread-safe, even for reading: lookups fill caches.
class Cluster {
 public:
  explicit Cluster(const Store& store);
  ~Cluster();

  // Takes in a pod's change. Pointers to that pod stay valid; a deleted one becomes kGone.
  void Follow(const StoreChange& change);
  // Moves a pod in this view alone, and brings every count up to date.
  void SetState(const Pod& pod, PodState state);
  // A pod that the store does not have. It starts as kGone.
  const Pod& AddPod(Shared<PodRecord> record);

  void SetSpareNodes(NodeSet nodes) { nodes_.SetSpare(std::move(nodes)); }

  // Keeps a spec that no stored pod has, for PodState::admitted.
  const PodSpec& Intern(PodSpec spec) const { return *made_up_specs_.Intern(std::move(spec)); }
  // No pod has been moved or added in this view alone.
  bool IsAsStored() const;

  const Store& store() const { return store_; }
  const NodeIndex& nodes() const { return nodes_; }
  PodGroups& groups() const { return *groups_; }
  RuleBook& rule_book() const { return *rule_book_; }
  const VolumeUse& volume_use() const { return volume_use_; }

  const NodeLoad& load(NodeId node) const { return loads_[node]; }
  // By node: changes whenever its load does.
  const std::vector<uint32_t>& load_versions() const { return load_versions_; }

  const std::deque<Workload>& workloads() const;
  // Null when there is none.
  const Workload* FindWorkload(const WorkloadId& id) const;
  // It is found even when it has no pod left.
  const ControllerRecord* FindController(const WorkloadId& id) const;
  const Pod* FindPod(const PodRecord& record) const;

  const std::set<const Pod*>& waiting_pods() const { return waiting_; }
  // Pods that hold room and have host ports or inline disks.
  const std::set<const Pod*>& exclusive_users() const { return exclusive_users_; }
  // Pods that hold room and wait for an image that could not be pulled.
  const std::set<const Pod*>& failing_pulls() const { return failing_pulls_; }
  std::vector<const Budget*> BudgetsOf(const Pod& pod) const;

 private:
  void Adopt(Pod& pod, Shared<PodRecord> record);
  PodState StoredState(const PodRecord& record) const;
  void Count(const Pod& pod, int sign);

  const Store& store_;
  NodeIndex nodes_;
  std::unique_ptr<PodGroups> groups_;
  std::unique_ptr<RuleBook> rule_book_;
  std::unique_ptr<Workloads> workloads_;
  VolumeUse volume_use_;
  std::deque<Pod> pods_;
  std::deque<Budget> budgets_;
  std::vector<NodeLoad> loads_;
  std::vector<uint32_t> load_versions_;
  std::set<const Pod*> waiting_;
  std::set<const Pod*> exclusive_users_;
  std::set<const Pod*> failing_pulls_;
  mutable Pool<PodSpec> made_up_specs_;
};

// Puts back, when it ends, every pod that was moved through it.
class Trial {
 public:
  explicit Trial(Cluster& cluster) : cluster_(cluster) {}
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  ~Trial() { RollBackTo(0); }

  void SetState(const Pod& pod, PodState state);
  void SetPresence(const Pod& pod, Presence presence);
  void Keep() { undo_.clear(); }
  size_t changes() const { return undo_.size(); }
  void RollBackTo(size_t changes);

 private:
  Cluster& cluster_;
  std::vector<std::pair<const Pod*, PodState>> undo_;
};

}  // namespace rebalancer::cluster
