#include "workloads.h"

#include <absl/strings/str_split.h>

namespace rebalancer::cluster {
namespace {

OwnerKind KindOfOwner(const api::OwnerReference& owner) {
  // Operators reuse these names in groups of their own.
  const auto is = [&](std::string_view group, std::string_view kind) {
    return owner.kind == kind &&
           (owner.api_version.empty() || owner.api_version.starts_with(group));
  };
  if (IsDaemonSetKind(owner.kind)) return OwnerKind::kDaemonSet;
  if (!owner.controller) return OwnerKind::kOther;
  if (is("apps/", "ReplicaSet")) return OwnerKind::kReplicaSet;
  if (is("apps/", "StatefulSet")) return OwnerKind::kStatefulSet;
  if (is("v1", "ReplicationController")) return OwnerKind::kReplicationController;
  if (is("batch/", "Job")) return OwnerKind::kJob;
  return OwnerKind::kOther;
}

const Table<ControllerRecord>* ControllersOf(const Store& store, OwnerKind kind) {
  switch (kind) {
    case OwnerKind::kReplicaSet:
      return &store.tables().replica_sets;
    case OwnerKind::kReplicationController:
      return &store.tables().replication_controllers;
    case OwnerKind::kStatefulSet:
      return &store.tables().stateful_sets;
    default:
      return nullptr;
  }
}

}  // namespace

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
  return families_.try_emplace(ns + "/" + kind + "/" + name, Family{kind, name}).first->second;
}

void Workloads::LinkOwner(Workload& workload, const PodRecord& pod) {
  const auto* table = ControllersOf(store_, workload.kind);
  if (table == nullptr) return;
  const api::OwnerReference& owner = workload.owner;
  const ControllerRecord* controller = Lookup(*table, workload.ns, owner.name);
  if (controller != nullptr && (controller->uid == owner.uid || controller->uid.empty()))
    workload.controller = controller;
  if (workload.kind == OwnerKind::kStatefulSet) return;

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
  std::string key = pod.ns() + "/" + named.kind + "/" + named.name;
  // An owner that was deleted and made again has not yet lost its old pods.
  if (const Workload* namesake = Find(key); namesake != nullptr && namesake->owner.uid != named.uid)
    key += "/" + named.uid;
  Workload*& workload = by_key_[key];
  if (workload == nullptr) {
    workload = &workloads_.emplace_back(Workload{
        .key = std::move(key),
        .ns = pod.ns(),
        .kind = owner != nullptr ? KindOfOwner(*owner) : OwnerKind::kNone,
        .owner = named,
    });
    LinkOwner(*workload, pod);
  }
  last_owners_ = pod.owners.get();
  last_workload_ = workload;
  return *workload;
}

const ControllerRecord* Workloads::FindController(const std::string& key) const {
  if (const Workload* workload = Find(key)) return workload->controller;
  const std::vector<std::string> parts = absl::StrSplit(key, '/');
  if (parts.size() != 3) return nullptr;
  const auto* table = ControllersOf(store_, KindOfOwner({.kind = parts[1], .controller = true}));
  return table != nullptr ? Lookup(*table, parts[0], parts[2]) : nullptr;
}

const Workload* Workloads::Find(const std::string& key) const {
  const auto found = by_key_.find(key);
  return found == by_key_.end() ? nullptr : found->second;
}

}  // namespace rebalancer::cluster
