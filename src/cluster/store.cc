#include "rebalancer/cluster/store.h"

#include <type_traits>
#include <utility>
#include <variant>

namespace rebalancer::cluster {
namespace {

// A Cluster points into the tables and reads through. These say which edits its indexes survive.
template <typename T>
bool IndexesSurvive(const T& /*before*/, const T& /*after*/) {
  return false;
}

bool IndexesSurvive(const ControllerRecord& before, const ControllerRecord& after) {
  return before.uid == after.uid && before.parent == after.parent;
}

bool IndexesSurvive(const api::PodDisruptionBudget& before, const api::PodDisruptionBudget& after) {
  return before.selector == after.selector;
}

template <typename T>
constexpr bool kIndexed =
    !std::is_same_v<T, DeploymentRecord> && !std::is_same_v<T, api::PriorityClass> &&
    !std::is_same_v<T, api::ResourceQuota> && !std::is_same_v<T, api::LimitRange> &&
    !std::is_same_v<T, ServiceAccountRecord> && !std::is_same_v<T, api::RuntimeClass> &&
    !std::is_same_v<T, api::HorizontalPodAutoscaler>;

template <typename T>
constexpr bool kIsController =
    std::is_same_v<T, api::ReplicaSet> || std::is_same_v<T, api::StatefulSet> ||
    std::is_same_v<T, api::ReplicationController>;

// Without the fields that change when nothing we read does.
template <typename T>
T Trimmed(T object) {
  object.metadata.resource_version = {};
  if constexpr (!std::is_same_v<T, api::Namespace> && !std::is_same_v<T, api::PersistentVolume>) {
    object.metadata.labels = api::StringMap();
  }
  return object;
}

}  // namespace

template <typename Visit>
void Store::WithTable(api::Kind kind, Visit visit) {
  using enum api::Kind;
  switch (kind) {
    case kNamespace:
      return visit(tables_.namespaces);
    case kNode:
      return visit(tables_.nodes);
    case kPod:
      return;
    case kReplicaSet:
      return visit(tables_.replica_sets);
    case kReplicationController:
      return visit(tables_.replication_controllers);
    case kStatefulSet:
      return visit(tables_.stateful_sets);
    case kDeployment:
      return visit(tables_.deployments);
    case kService:
      return visit(tables_.services);
    case kPodDisruptionBudget:
      return visit(tables_.budgets);
    case kPersistentVolumeClaim:
      return visit(tables_.claims);
    case kPersistentVolume:
      return visit(tables_.volumes);
    case kCsiNode:
      return visit(tables_.csi_nodes);
    case kVolumeAttachment:
      return visit(tables_.attachments);
    case kPriorityClass:
      return visit(tables_.priority_classes);
    case kResourceQuota:
      return visit(tables_.quotas);
    case kLimitRange:
      return visit(tables_.limit_ranges);
    case kServiceAccount:
      return visit(tables_.service_accounts);
    case kRuntimeClass:
      return visit(tables_.runtime_classes);
    case kHorizontalPodAutoscaler:
      return visit(tables_.autoscalers);
  }
}

template <typename T>
StoreChange Store::PutRecord(Table<T>& table, ObjectKey key, T record) {
  const auto [place, added] = table.try_emplace(std::move(key));
  if (!added && place->second == record) return {};
  const bool survives = !kIndexed<T> || (!added && IndexesSurvive(place->second, record));
  place->second = std::move(record);
  ++revision_;
  return {.needs_rebuild = !survives};
}

StoreChange Store::PutNode(NodeRecord node) {
  ObjectKey key = {.name = *node.name};
  return PutRecord(tables_.nodes, std::move(key), std::move(node));
}

StoreChange Store::PutPod(PodRecord pod) {
  Shared<PodRecord> record(std::move(pod));
  auto& pods = tables_.pods;
  auto place = pods.insert(pods.end(), record);
  StoreChange change = {.new_pod = record};
  if (*place != record) {
    if (**place == *record) return {};
    change.old_pod = *place;
    pods.insert(pods.erase(place), std::move(record));
  }
  ++revision_;
  return change;
}

StoreChange Store::Put(api::Object object) {
  if (auto* pod = std::get_if<api::Pod>(&object))
    return PutPod(pod_recorder_.Record(std::move(*pod)));
  const api::ObjectMeta& meta = api::MetadataOf(object);
  ObjectKey key = {meta.ns, meta.name};
  StoreChange change;
  WithTable(api::KindOf(object), [&]<typename Record>(Table<Record>& table) {
    Record record;
    if constexpr (std::is_same_v<Record, NodeRecord>) {
      record = RecordNode(std::get<api::Node>(std::move(object)), node_names_, node_images_);
    } else if constexpr (std::is_same_v<Record, ControllerRecord>) {
      std::visit(
          [&]<typename T>(T& typed) {
            if constexpr (kIsController<T>)
              record = controller_recorder_.Record(std::move(typed), pod_recorder_);
          },
          object);
    } else if constexpr (std::is_same_v<Record, DeploymentRecord>) {
      record = RecordDeployment(std::get<api::Deployment>(std::move(object)));
    } else if constexpr (std::is_same_v<Record, ServiceRecord>) {
      record = {std::get<api::Service>(std::move(object)).selector};
    } else if constexpr (!std::is_same_v<Record, ServiceAccountRecord>) {
      record = Trimmed(std::get<Record>(std::move(object)));
    }
    change = PutRecord(table, std::move(key), std::move(record));
  });
  return change;
}

StoreChange Store::Erase(const api::Object& object) {
  const api::ObjectMeta& meta = api::MetadataOf(object);
  StoreChange change;
  if (api::KindOf(object) == api::Kind::kPod) {
    change.old_pod = FindPod(meta.ns, meta.name);
    if (change.old_pod != nullptr) tables_.pods.erase(change.old_pod);
  }
  WithTable(api::KindOf(object), [&]<typename Record>(Table<Record>& table) {
    change.needs_rebuild = table.erase({meta.ns, meta.name}) > 0 && kIndexed<Record>;
  });
  ++revision_;
  return change;
}

void Store::Clear(api::Kind kind) {
  if (kind == api::Kind::kPod) tables_.pods.clear();
  WithTable(kind, [](auto& table) { table.clear(); });
  ++revision_;
}

void Store::Sweep() {
  controller_recorder_.Sweep();
  pod_recorder_.Sweep();
  node_names_.Sweep();
  node_images_.Sweep();
}

Shared<PodRecord> Store::FindPod(std::string_view ns, std::string_view name) const {
  const auto found = tables_.pods.find(PodOrder::Key(ns, name));
  return found == tables_.pods.end() ? nullptr : *found;
}

void Store::SetCoverage(api::Kind kind, Coverage coverage) {
  if (std::exchange(coverage_[static_cast<size_t>(kind)], coverage) != coverage) ++revision_;
}

}  // namespace rebalancer::cluster
