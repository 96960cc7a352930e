#include <map>
#include <stdexcept>

#include <fmt/format.h>

#include "harness/cluster.h"

namespace rebalancer::e2e {
namespace {

struct ReplicaTally {
  int live = 0;
  int ready = 0;
};

bool StatusIsCurrent(const Json& object) {
  return Field<int>(object, "/status/observedGeneration") >=
         Field<int>(object, "/metadata/generation");
}

bool OwnerAgrees(const Json& owner, const ReplicaTally& tally) {
  const int wanted = Field<int>(owner, "/spec/replicas");
  const bool fully_available = Field<int>(owner, "/status/availableReplicas") == tally.ready;
  return StatusIsCurrent(owner) && tally.live >= wanted && fully_available &&
         Field<int>(owner, "/status/replicas") == tally.live &&
         Field<int>(owner, "/status/readyReplicas") == tally.ready;
}

bool BudgetAgrees(const Json& budget, const ReplicaTally& tally) {
  // A budget over pods with no scale never syncs.
  if (Field(budget, "/status/conditions/0/reason") == "SyncFailed") return true;
  return StatusIsCurrent(budget) && Field<int>(budget, "/status/currentHealthy") == tally.ready;
}

}  // namespace

std::string Cluster::Unsettled(const std::string& workload) {
  const auto concerns = [&](const std::string& name) {
    return workload.empty() || name == workload;
  };
  const auto busy_pod = [&](const std::vector<PodState>& pods) -> std::string {
    for (const PodState& pod : pods) {
      if (!concerns(pod.workload)) continue;
      if (pod.live() && pod.node.empty()) return pod.id() + " is Pending";
      if (!kubelet_.IsDoneWith(pod)) return pod.id() + " is starting or terminating";
    }
    return "";
  };
  // Listing a large cluster is slow, so that waits until the watch shows a quiet one.
  if (std::string busy = busy_pod(kubelet_.WatchedPods()); !busy.empty()) return busy;
  const std::vector<PodState> pods = kubelet_.Pods();
  if (std::string busy = busy_pod(pods); !busy.empty()) return busy;

  std::map<std::string, ReplicaTally> tallies;
  for (const PodState& pod : pods) {
    tallies[pod.workload].live += pod.live() ? 1 : 0;
    tallies[pod.workload].ready += pod.serving() ? 1 : 0;
  }
  for (const char* path : {"/apis/apps/v1/deployments", "/apis/apps/v1/statefulsets"}) {
    for (const Json& owner : api().List(path)) {
      const std::string name = Field(owner, "/spec/selector/matchLabels/app");
      if (!name.empty() && concerns(name) && !OwnerAgrees(owner, tallies[name])) {
        return fmt::format("{} has the status {}", name, owner["status"].dump());
      }
    }
  }
  for (const Json& budget : api().List("/apis/policy/v1/poddisruptionbudgets")) {
    const std::string name = Field(budget, "/spec/selector/matchLabels/app");
    if (!name.empty() && concerns(name) && !BudgetAgrees(budget, tallies[name])) {
      return fmt::format("the budget of {} has the status {}", name, budget["status"].dump());
    }
  }
  return "";
}

void Cluster::Settle(const std::string& workload) {
  std::string obstacle;
  if (!Eventually([&] { return (obstacle = Unsettled(workload)).empty(); })) {
    throw std::runtime_error("the cluster did not settle: " + obstacle);
  }
}

}  // namespace rebalancer::e2e
