#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <ranges>
#include <set>
#include <string>
#include <string_view>

#include "rebalancer/api/object.h"
#include "rebalancer/cluster/controller_record.h"
#include "rebalancer/cluster/node_record.h"
#include "rebalancer/cluster/pod_record.h"

namespace rebalancer::cluster {

struct ObjectKey {
  std::string ns;
  std::string name;

  auto operator<=>(const ObjectKey&) const = default;
};

template <typename T>
using Table = std::map<ObjectKey, T>;

// Null when there is no such object.
template <typename T>
const T* Lookup(const Table<T>& table, const std::string& ns, const std::string& name) {
  const auto found = table.find({ns, name});
  return found == table.end() ? nullptr : &found->second;
}

// The entries of one namespace.
template <typename T>
auto InNamespace(const Table<T>& table, const std::string& ns) {
  return std::ranges::subrange(table.lower_bound({ns, ""}), table.lower_bound({ns + '\0', ""}));
}

// That it exists is all that we read.
struct ServiceAccountRecord {
  bool operator==(const ServiceAccountRecord&) const = default;
};

struct ServiceRecord {
  api::StringMap selector;

  bool operator==(const ServiceRecord&) const = default;
};

struct PodOrder {
  using is_transparent = void;
  using Key = std::pair<std::string_view, std::string_view>;

  static Key KeyOf(const Shared<PodRecord>& pod) { return {pod->ns(), pod->name}; }
  static Key KeyOf(const Key& key) { return key; }
  bool operator()(const auto& a, const auto& b) const { return KeyOf(a) < KeyOf(b); }
};

enum class Coverage : uint8_t {
  kComplete,
  kForbidden,  // We may not list the kind.
  kAbsent,     // A file holds none: there are none, or they were not dumped.
};

// What a write to the store means for a Cluster built on it.
struct StoreChange {
  Shared<PodRecord> old_pod;
  Shared<PodRecord> new_pod;
  bool needs_rebuild = false;
};

// The objects as last read, compact and in name order. It indexes nothing: Cluster does.
class Store {
 public:
  struct Tables {
    Table<api::Namespace> namespaces;
    Table<NodeRecord> nodes;
    std::set<Shared<PodRecord>, PodOrder> pods;
    Table<ControllerRecord> replica_sets;
    Table<ControllerRecord> replication_controllers;
    Table<ControllerRecord> stateful_sets;
    Table<DeploymentRecord> deployments;
    Table<ServiceRecord> services;
    Table<api::PodDisruptionBudget> budgets;
    Table<api::PersistentVolumeClaim> claims;
    Table<api::PersistentVolume> volumes;
    Table<api::CsiNode> csi_nodes;
    Table<api::VolumeAttachment> attachments;
    Table<api::PriorityClass> priority_classes;
    Table<api::ResourceQuota> quotas;
    Table<api::LimitRange> limit_ranges;
    Table<ServiceAccountRecord> service_accounts;
    Table<api::RuntimeClass> runtime_classes;
    Table<api::HorizontalPodAutoscaler> autoscalers;
  };

  StoreChange Put(api::Object object);
  // For an edited copy of a record.
  StoreChange PutPod(PodRecord pod);
  StoreChange PutNode(NodeRecord node);
  StoreChange Erase(const api::Object& object);
  // Before a kind is listed again. Any Cluster on this store must be rebuilt.
  void Clear(api::Kind kind);
  // Frees shared values whose last user has gone.
  void Sweep();

  const Tables& tables() const { return tables_; }
  // Null when there is no such pod.
  Shared<PodRecord> FindPod(std::string_view ns, std::string_view name) const;
  // Rises with every write that changes something we read.
  uint64_t revision() const { return revision_; }

  Coverage coverage(api::Kind kind) const { return coverage_[static_cast<size_t>(kind)]; }
  void SetCoverage(api::Kind kind, Coverage coverage);

 private:
  template <typename T>
  StoreChange PutRecord(Table<T>& table, ObjectKey key, T record);
  // Calls `visit` with the table of any kind but pods.
  template <typename Visit>
  void WithTable(api::Kind kind, Visit visit);

  Tables tables_;
  std::array<Coverage, api::kKindCount> coverage_ = {};
  uint64_t revision_ = 0;
  PodRecorder pod_recorder_;
  ControllerRecorder controller_recorder_;
  Pool<std::string> node_names_;
  Pool<api::NodeImage> node_images_;
};

}  // namespace rebalancer::cluster
