#pragma once

#include <memory>
#include <set>
#include <string>

#include <gmock/gmock.h>

#include "harness/cluster.h"
#include "harness/policy.h"
#include "harness/product.h"

namespace rebalancer::e2e {

// Gives each test an empty cluster, and the product set to reach it with CorePolicy.
class ClusterTest : public testing::Test {
 protected:
  // The program's shared cluster, wiped on first use, unless the test asked for its own.
  Cluster& cluster();
  Product& product();

  // For other options, or to stop a process. Call it first; it costs several seconds.
  void UseOwnCluster(const ControlPlaneOptions& options = {});

  // Runs the product four times, letting the cluster settle in between, and returns how many pods
  // the API server saw evicted. Fails if a later run still evicts, or if a pod was deleted,
  // preempted, left Pending or evicted without a uid precondition.
  int RunFourTimes();

  // Expects that neither `plan` nor four runs move anything.
  void ExpectNoMoves();
  // And that `plan` holds the workload's pods, for no other reasons than these.
  void ExpectHeld(const std::string& workload, const std::set<std::string>& reasons);

 private:
  std::unique_ptr<Cluster> own_cluster_;
  Cluster* cluster_ = nullptr;
  Product product_ = {.policy = CorePolicy()};
};

}  // namespace rebalancer::e2e
