#include "rebalancer/analysis/surprise.h"

#include <algorithm>

#include "rebalancer/scheduler/waiting_pods.h"

namespace rebalancer::analysis {

bool ContradictsModel(const cluster::Store& store, const cluster::PodRecord& record,
                      const scheduler::Config& config, scheduler::KubernetesVersion version) {
  cluster::Cluster cluster(store);
  const scheduler::Scheduler scheduler(cluster, config, version);
  const cluster::Pod& pod = *cluster.FindPod(record);
  const cluster::NodeId node = pod.node;
  cluster::Trial trial(cluster);
  trial.SetPresence(pod, cluster::Presence::kGone);
  const scheduler::Incoming incoming = scheduler::Incoming::Like(pod);
  if (scheduler.WhyUnpredictable(incoming)) return false;
  const auto is_foreseen = [&] {
    const std::vector<scheduler::Landing> landings = scheduler.Predict(incoming).landings;
    if (!record.bound) return landings.empty();
    const auto found = std::ranges::find(landings, node, &scheduler::Landing::node);
    return found != landings.end() && found->chance >= kSurprisingChance;
  };
  if (is_foreseen()) return false;
  // The scheduler may have placed others first, whose bindings we have yet to see.
  PlaceWaitingPods(scheduler, trial);
  return !is_foreseen();
}

}  // namespace rebalancer::analysis
