#pragma once

#include <chrono>
#include <cstdint>
#include <vector>

#include "rebalancer/analysis/verification.h"
#include "rebalancer/cluster/cluster.h"
#include "rebalancer/scheduler/kubernetes_version.h"

namespace rebalancer::analysis {

// Bindings that followed each other closely, and the other changes to pods among them. The
// scheduler decides one pod at a time but binds them side by side, so the order in which we see
// bindings need not be that of its decisions: they can only be judged together.
class BindingBatch {
 public:
  using Clock = std::chrono::steady_clock;
  struct Entry {
    cluster::StoreChange change;
    Clock::time_point seen;
    bool binds;
  };

  // Ignores what comes before the first binding.
  void Add(const cluster::StoreChange& change);

  int64_t bindings() const { return bindings_; }
  bool IsOver() const;

  // Takes the changes out of `cluster`, which must have them all, and puts them back one by one,
  // predicting each of the first `limit` bindings on the way.
  void Judge(cluster::Cluster& cluster, scheduler::KubernetesVersion version, int64_t limit,
             Candidate& candidate) const;

 private:
  std::vector<Entry> entries_;
  int64_t bindings_ = 0;
  Clock::time_point last_binding_;
};

}  // namespace rebalancer::analysis
