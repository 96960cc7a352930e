#include "workloads.h"

namespace rebalancer::cluster {

Workloads::Workloads(const Store& store) : store_(store) {
  for (const auto* table :
       {&store.tables().replica_sets, &store.tables().replication_controllers}) {
    for (const auto& [key, controller] : *table) {
      if (!controller.parent) continue;
      FamilyOf(key.ns, controller.parent->kind, controller.parent->name)
          .controllers.push_back(&controller);
    }
  }
}

Family& Workloads::FamilyOf(const std::string& ns, const std::string& kind,
                            const std::string& name) {
  return families_.try_emplace(WorkloadId(ns, kind, name).text(), Family{kind, name}).first->second;
}

void Workloads::LinkOwner(Workload& workload, const PodRecord& pod) {
  const auto table = workload.traits->table;
  if (table == nullptr) return;
  const api::OwnerReference& owner = workload.owner;
  const ControllerRecord* controller = Lookup(store_.tables().*table, workload.ns, owner.name);
  if (controller != nullptr && (controller->uid == owner.uid || controller->uid.empty()))
    workload.controller = controller;
  if (workload.traits->pods_have_roles) return;

  Family* family = nullptr;
  const std::string* hash = api::Find(pod.identity->labels, kTemplateHashLabel);
  if (workload.controller != nullptr) {
    if (controller->parent)
      family = &FamilyOf(workload.ns, controller->parent->kind, controller->parent->name);
  } else if (hash != nullptr && owner.name.ends_with("-" + *hash)) {
    // A Deployment names its ReplicaSets after itself and the hash.
    family = &FamilyOf(workload.ns, "Deployment",
                       owner.name.substr(0, owner.name.size() - hash->size() - 1));
  }
  if (family != nullptr) family->revisions.push_back(&workload);
  workload.family = family;
}

Workload& Workloads::Of(const PodRecord& pod) {
  const api::OwnerReference* owner = pod.Owner();
  if (owner != nullptr && pod.owners.get() == last_owners_ && pod.ns() == last_workload_->ns)
    return *last_workload_;

  const api::OwnerReference self = {.api_version = "v1", .kind = "Pod", .name = pod.name};
  const api::OwnerReference& named = owner != nullptr ? *owner : self;
  WorkloadId id(pod.ns(), named.kind, named.name);
  if (const Workload* namesake = Find(id); namesake != nullptr && namesake->owner.uid != named.uid)
    id = id.WithUid(named.uid);

  Workload*& workload = by_id_[id.text()];
  if (workload == nullptr) {
    workload = &workloads_.emplace_back(
        Workload{.id = std::move(id), .ns = pod.ns(), .traits = &TraitsOf(owner), .owner = named});
    LinkOwner(*workload, pod);
  }
  last_owners_ = pod.owners.get();
  last_workload_ = workload;
  return *workload;
}

const ControllerRecord* Workloads::FindController(const WorkloadId& id) const {
  if (const Workload* workload = Find(id)) return workload->controller;
  const auto owner = id.Owner();
  const auto table = owner ? TraitsOf(&owner->second).table : nullptr;
  return table != nullptr ? Lookup(store_.tables().*table, owner->first, owner->second.name)
                          : nullptr;
}

const Workload* Workloads::Find(const WorkloadId& id) const {
  const auto found = by_id_.find(id.text());
  return found == by_id_.end() ? nullptr : found->second;
}

}  // namespace rebalancer::cluster
