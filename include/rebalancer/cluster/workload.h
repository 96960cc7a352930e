#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "rebalancer/cluster/census.h"
#include "rebalancer/cluster/owner_traits.h"
#include "rebalancer/cluster/rule_book.h"
#include "rebalancer/cluster/workload_id.h"

namespace rebalancer::cluster {

struct Workload;

enum class Presence : uint8_t {
  kWaiting,  // Not scheduled yet.
  // Not scheduled yet, but nominated for its node or guessed to go there. It takes room, and
  // neither attracts nor repels, since it may never run.
  kExpected,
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
  const PodSpec* admitted = nullptr;  // A replacement's spec, where it is not the record's.

  bool operator==(const PodState&) const = default;
};

struct Pod : PodState {
  Shared<PodRecord> record;
  Workload* workload = nullptr;
  const RuleSet* rules = nullptr;

  const PodSpec& spec() const { return admitted != nullptr ? *admitted : *record->spec; }
  const PodState& state() const { return *this; }
  bool live() const { return presence == Presence::kLive; }
  bool unscheduled() const {
    return presence == Presence::kWaiting || presence == Presence::kExpected;
  }
  bool holds_room() const {
    return live() || presence == Presence::kTerminating || presence == Presence::kExpected;
  }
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
  WorkloadId id;
  std::string ns;
  const OwnerTraits* traits = nullptr;
  api::OwnerReference owner;
  const ControllerRecord* controller = nullptr;  // Null when it is gone or was not read.
  const Family* family = nullptr;
  std::vector<const Pod*> pods;
  Census census;
  // An operator may make unlike pods, so its pods are also counted by their
  // images.
  std::map<Shared<std::vector<std::string>>, Census> census_by_images;

  // The pods that can stand in for this one, itself included.
  const Census& ReplicasOf(const Pod& pod) const;
  // The spec from which its owner would make this pod again. Null where we do not know it.
  const PodSpec* TemplateOf(const Pod& pod) const;
  // Whether that is the kind of its owner, or of its owner's owner.
  bool IsOwnedBy(std::string_view owner_kind) const;

  // Null unless a Deployment that we have read owns it.
  const DeploymentRecord* Deployment(const Store& store) const;
  // Another revision of its family has pods, or wants some.
  bool HasOtherRevision() const;
  // Also while its Deployment's latest edit has not been acted on, since that may begin a rollout.
  bool IsRollingOut(const Store& store) const;
  // As its users know it: "shop/web".
  std::string DisplayName() const {
    return ns + "/" + (family != nullptr ? family->name : owner.name);
  }
  // Its pods stand in for each other and could share a place: not bare, static or a DaemonSet's.
  bool HasReplicas() const { return HasOwner() && !traits->one_on_each_node; }
  bool HasOwner() const { return traits->replaces != Replaces::kNever; }
  bool IsReplicated() const { return traits->read_as.has_value(); }
};

struct Budget {
  const api::PodDisruptionBudget* object = nullptr;
  int32_t pods = 0;
  int32_t healthy = 0;
  std::map<const Workload*, int32_t> pods_by_workload;
};

}  // namespace rebalancer::cluster
