#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "rebalancer/cluster/census.h"
#include "rebalancer/cluster/rule_book.h"
#include "rebalancer/cluster/store.h"

namespace rebalancer::cluster {

struct Workload;

enum class Presence : uint8_t {
  kWaiting,  // Not scheduled yet.
  kLive,
  kTerminating,  // Still holds its room.
  kFinished,     // Succeeded or Failed: holds nothing.
  kGone,
};

// Everything about a pod that a simulated move changes.
struct PodState {
  NodeId node = kNoNode;
  Presence presence = Presence::kGone;
  bool ready = false;
  bool replacement = false;  // It stands for a pod that one of our moves brings.
  Identity* identity = nullptr;

  bool operator==(const PodState&) const = default;
};

struct Pod : PodState {
  Shared<PodRecord> record;
  Workload* workload = nullptr;
  const RuleSet* rules = nullptr;

  const PodSpec& spec() const { return *record->spec; }
  const PodState& state() const { return *this; }
  bool live() const { return presence == Presence::kLive; }
  bool holds_room() const { return live() || presence == Presence::kTerminating; }
};

enum class OwnerKind : uint8_t {
  kNone,
  kReplicaSet,
  kReplicationController,
  kStatefulSet,
  kDaemonSet,
  kJob,
  kOther
};

// The ReplicaSets of one Deployment, or of whatever else rolls them out.
struct Family {
  std::string kind;
  std::string name;
  std::vector<const ControllerRecord*> controllers;
  std::vector<const Workload*> revisions;
};

// The pods of one owner: one ReplicaSet, never old and new together. A bare pod is its own.
struct Workload {
  std::string key;  // "shop/ReplicaSet/web-5d4f". Stays the same when the Cluster is rebuilt.
  std::string ns;
  OwnerKind kind = OwnerKind::kNone;
  api::OwnerReference owner;
  const ControllerRecord* controller = nullptr;  // Null when it is gone or was not read.
  const Family* family = nullptr;
  std::vector<const Pod*> pods;
  Census census;

  // Null unless a Deployment that we have read owns it.
  const DeploymentRecord* Deployment(const Store& store) const;
  bool IsRollingOut(const Store& store) const;
  // As its users know it: "shop/web".
  std::string DisplayName() const {
    return ns + "/" + (family != nullptr ? family->name : owner.name);
  }
  // Its pods stand in for each other and could share a place: not bare, static or a DaemonSet's.
  bool HasReplicas() const { return kind != OwnerKind::kNone && !IsTiedToNodes(); }
  bool IsTiedToNodes() const { return kind == OwnerKind::kDaemonSet || owner.kind == "Node"; }
  bool IsReplicated() const {
    return kind == OwnerKind::kReplicaSet || kind == OwnerKind::kReplicationController ||
           kind == OwnerKind::kStatefulSet;
  }
};

struct Budget {
  const api::PodDisruptionBudget* object = nullptr;
  int32_t pods = 0;
  int32_t healthy = 0;
  std::map<const Workload*, int32_t> pods_by_workload;
};

}  // namespace rebalancer::cluster
