#include "rebalancer/cluster/workload.h"

#include <algorithm>

namespace rebalancer::cluster {

const DeploymentRecord* Workload::Deployment(const Store& store) const {
  if (family == nullptr || family->kind != "Deployment") return nullptr;
  return Lookup(store.tables().deployments, ns, family->name);
}

const Census& Workload::ReplicasOf(const Pod& pod) const {
  const auto found = census_by_images.find(pod.spec().images);
  return found != census_by_images.end() ? found->second : census;
}

const PodSpec* Workload::TemplateOf(const Pod& pod) const {
  if (controller == nullptr) return nullptr;
  // A StatefulSet's template is that of its newest revision alone.
  if (const auto& update = controller->update; update && !update->update_revision.empty()) {
    const std::string* revision = api::Find(pod.record->identity->labels, kRevisionLabel);
    if (revision != nullptr && *revision != update->update_revision) return nullptr;
  }
  return controller->pod_template->spec.get();
}

bool Workload::IsOwnedBy(std::string_view owner_kind) const {
  if (!HasOwner()) return false;
  if (owner.kind == owner_kind || (family != nullptr && family->kind == owner_kind)) return true;
  if (controller != nullptr && controller->parent) return controller->parent->kind == owner_kind;
  // We do not read Jobs, but a CronJob ends their names in the minute for which they were due.
  constexpr size_t kMinuteDigits = 8;
  const size_t dash = owner.name.find_last_not_of("0123456789");
  return traits->runs_to_completion && owner_kind == "CronJob" && dash != std::string::npos &&
         owner.name[dash] == '-' && owner.name.size() - dash > kMinuteDigits;
}

bool Workload::IsRollingOut(const Store& store) const {
  const DeploymentRecord* deployment = Deployment(store);
  return (deployment != nullptr && !deployment->observed) || HasOtherRevision();
}

bool Workload::HasOtherRevision() const {
  if (family == nullptr) return false;
  const auto wants_pods = [&](const ControllerRecord* other) {
    return controller != nullptr && other != controller && other->replicas > 0;
  };
  const auto has_pods = [&](const Workload* other) {
    return other != this && std::ranges::any_of(other->pods, [](const Pod* pod) {
             return pod->live() || pod->unscheduled();
           });
  };
  return std::ranges::any_of(family->controllers, wants_pods) ||
         std::ranges::any_of(family->revisions, has_pods);
}

}  // namespace rebalancer::cluster
