#include "rebalancer/cluster/owner_traits.h"

#include <array>

namespace rebalancer::cluster {
namespace {

using enum Replaces;
using Tables = Store::Tables;

constexpr OwnerTraits kNoOwner = {.replaces = kNever};
constexpr OwnerTraits kAnyDaemonSet = {.replaces = kOnceItHasGone, .one_on_each_node = true};
constexpr OwnerTraits kAnyOtherOwner = {.replaces = kInItsOwnTime, .is_operator = true};

constexpr auto kOwners = std::to_array<OwnerTraits>({
    {.group = "apps/",
     .kind = "ReplicaSet",
     .replaces = kAtOnce,
     .read_as = api::Kind::kReplicaSet,
     .table = &Tables::replica_sets,
     .naming = Naming::kGenerated},
    {.group = "v1",
     .kind = "ReplicationController",
     .replaces = kAtOnce,
     .read_as = api::Kind::kReplicationController,
     .table = &Tables::replication_controllers,
     .naming = Naming::kGenerated},
    {.group = "apps/",
     .kind = "StatefulSet",
     .replaces = kOnceItHasGone,
     .read_as = api::Kind::kStatefulSet,
     .table = &Tables::stateful_sets,
     .naming = Naming::kAsVictim,
     .pods_have_roles = true},
    {.group = "batch/", .kind = "Job", .replaces = kInItsOwnTime, .runs_to_completion = true},
    {.group = "v1", .kind = "Node", .replaces = kInItsOwnTime, .one_on_each_node = true},
});

}  // namespace

const OwnerTraits& TraitsOf(const api::OwnerReference* owner) {
  if (owner == nullptr) return kNoOwner;
  // By the name alone: OpenKruise and others have DaemonSets in API groups of their own.
  if (owner->kind.find("DaemonSet") != std::string::npos) return kAnyDaemonSet;
  // Operators reuse the other names too, and those owners behave differently.
  for (const OwnerTraits& traits : kOwners) {
    if (owner->kind == traits.kind && (owner->controller || traits.one_on_each_node) &&
        (owner->api_version.empty() || owner->api_version.starts_with(traits.group)))
      return traits;
  }
  return kAnyOtherOwner;
}

}  // namespace rebalancer::cluster
