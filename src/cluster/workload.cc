#include "rebalancer/cluster/workload.h"

#include <algorithm>

namespace rebalancer::cluster {

const DeploymentRecord* Workload::Deployment(const Store& store) const {
  if (family == nullptr || family->kind != "Deployment") return nullptr;
  return Lookup(store.tables().deployments, ns, family->name);
}

bool Workload::IsRollingOut(const Store& store) const {
  if (family == nullptr) return false;
  const DeploymentRecord* deployment = Deployment(store);
  if (deployment != nullptr && !deployment->observed) return true;
  const auto wants_pods = [&](const ControllerRecord* other) {
    return controller != nullptr && other != controller && other->replicas > 0;
  };
  const auto has_pods = [&](const Workload* other) {
    return other != this && std::ranges::any_of(other->pods, [](const Pod* pod) {
             return pod->live() || pod->presence == Presence::kWaiting;
           });
  };
  return std::ranges::any_of(family->controllers, wants_pods) ||
         std::ranges::any_of(family->revisions, has_pods);
}

}  // namespace rebalancer::cluster
