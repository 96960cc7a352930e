#pragma once

#include <cstdint>
#include <optional>
#include <random>
#include <span>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "rebalancer/cluster/node_set.h"

namespace rebalancer::planner {

// Consolidation in bare numbers, so that a search can try millions of placements. What it finds is
// then rehearsed on the real model.
struct PackingProblem {
  struct Node {
    std::vector<int64_t> headroom;  // By resource.
    int32_t zone = 0;
    bool receives = false;
    double value = 0;  // Of freeing it. 0 if it must stay.
    std::vector<int32_t> pods;
    std::vector<std::pair<size_t, int64_t>> spends;  // Of `allowances`, if it is freed.
  };
  struct Pod {
    std::vector<int64_t> requests;  // By resource.
    cluster::NodeId home;
    const cluster::NodeSet* places;
    int32_t replicas;  // Index into `replica_sets`.
  };
  // The pods of one workload, also those that stay.
  struct Replicas {
    absl::flat_hash_map<cluster::NodeId, int32_t> by_node;
    std::vector<int32_t> by_zone;
    int32_t count = 0;
    int32_t most_together = 1;  // On one node, however few remain.
    int32_t usable = 0;         // Index into `usable_sets`.
  };

  std::vector<Node> nodes;
  std::vector<Pod> pods;
  std::vector<Replicas> replica_sets;
  std::vector<const cluster::NodeSet*> usable_sets;
  std::vector<int64_t> allowances;  // Limits on evictions and on nodes.
};

// Which nodes are freed, and where their pods go. Only those pods move, so any order of moves fits.
class Packer {
 public:
  explicit Packer(PackingProblem problem);

  // Receivers are filled in this order.
  void SetOrder(std::vector<cluster::NodeId> order) { order_ = std::move(order); }
  // May send pods that were already placed elsewhere, `effort` times at most. Changes nothing if it
  // fails.
  bool TryToFree(cluster::NodeId node, int effort);
  // Its pods come home.
  void Keep(cluster::NodeId node);
  // Finds another place among `places`, or changes nothing.
  bool Reassign(int32_t pod, const cluster::NodeSet& places);

  size_t Mark() const { return journal_.size(); }
  void RollBackTo(size_t mark);
  void ForgetHistory() { journal_.clear(); }

  const PackingProblem& problem() const { return problem_; }
  bool IsFreed(cluster::NodeId node) const { return freed_[node] != 0; }
  cluster::NodeId PlaceOf(int32_t pod) const { return places_[pod]; }
  // An even share of the nodes that remain, or less.
  int32_t MostTogether(int32_t pod) const;
  // False if keeping a node has lowered a share below what was placed.
  bool SharesHold();
  // The first that freeing the node would overspend.
  std::optional<size_t> LackingAllowance(cluster::NodeId node) const;
  // The share of all headroom that these amounts make up, summed over the resources.
  double SizeOf(std::span<const int64_t> amounts) const;
  // A count of the placements considered, by which searches are bounded.
  int64_t work() const { return work_; }
  uint32_t RandomBelow(size_t bound) { return static_cast<uint32_t>(random_() % bound); }

 private:
  static constexpr int32_t kNoPod = -1;
  // Where a pod was, or with kNoPod, a node that was freed or kept.
  struct Change {
    int32_t pod;
    cluster::NodeId node;
  };
  struct Ejection {
    cluster::NodeId node = cluster::kNoNode;
    std::vector<int32_t> pods;
    double cost = 0;
  };

  void Move(int32_t pod, cluster::NodeId to);
  void Toggle(cluster::NodeId node);
  void Count(int32_t pod, int sign);
  bool Fits(int32_t pod, cluster::NodeId node) const;
  // The pod's replicas there, unless a rule keeps it off the node.
  std::optional<int32_t> SiblingsOn(int32_t pod, cluster::NodeId node) const;
  cluster::NodeId FindPlace(int32_t pod, const cluster::NodeSet& places);
  std::optional<Ejection> EjectionFor(int32_t pod, cluster::NodeId node);
  std::optional<Ejection> FindEjection(int32_t pod);

  PackingProblem problem_;  // Its headroom, counts and allowances are kept up to date.
  std::vector<cluster::NodeId> order_;
  std::vector<cluster::NodeId> places_;  // By pod. kNoNode while one is being placed.
  std::vector<std::vector<int32_t>> guests_;
  std::vector<uint8_t> freed_;
  std::vector<int32_t> remaining_;  // By usable set.
  std::vector<double> first_headroom_;
  std::vector<double> headroom_;  // Of all receivers together.
  std::vector<double> sizes_;
  std::vector<int32_t> failures_;  // By pod: how often it found no place.
  std::vector<Change> journal_;
  int64_t work_ = 0;
  std::minstd_rand random_;  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same input, the same plan.
};

}  // namespace rebalancer::planner
