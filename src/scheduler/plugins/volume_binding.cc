#include <fmt/format.h>

#include "../plugins.h"
#include "rebalancer/api/annotations.h"

namespace rebalancer::scheduler {
namespace {

const api::PersistentVolume* VolumeBehind(const cluster::Store& store,
                                          const api::PersistentVolumeClaim& claim) {
  const bool bound =
      api::Find(claim.metadata.annotations, api::annotation::kBindCompleted) != nullptr ||
      claim.phase == api::ClaimPhase::kBound;
  return bound ? cluster::Lookup(store.tables().volumes, "", claim.volume_name) : nullptr;
}

}  // namespace

std::vector<const api::PersistentVolume*> BoundVolumes(const Cycle& cycle) {
  std::vector<const api::PersistentVolume*> bound;
  for (const api::Volume& volume : *cycle.pod.record->volumes) {
    const auto* claim = ClaimOf(cycle.cluster.store(), volume, *cycle.pod.record);
    const auto* behind = claim != nullptr ? VolumeBehind(cycle.cluster.store(), *claim) : nullptr;
    if (behind != nullptr) bound.push_back(behind);
  }
  return bound;
}

std::optional<Unknown> WhyVolumesAreUnpredictable(const cluster::Cluster& cluster,
                                                  const cluster::PodRecord& pod) {
  using enum api::Kind;
  const cluster::Store& store = cluster.store();
  for (const api::Volume& volume : *pod.volumes) {
    if (volume.ephemeral)
      return Unknown{
          fmt::format("its replacement would get a new volume for {}, wherever that is provisioned",
                      volume.name),
          kMoveByHand};
    if (!volume.persistent_volume_claim) continue;
    const std::string& name = volume.persistent_volume_claim->claim_name;
    for (const api::Kind kind :
         {kPersistentVolumeClaim, kPersistentVolume, kCsiNode, kVolumeAttachment}) {
      if (store.coverage(kind) != cluster::Coverage::kForbidden) continue;
      const std::string_view resource = api::InfoOf(kind).resource;
      return Unknown{fmt::format("it has a volume, and we may not list {}", resource),
                     fmt::format("grant list and watch on {}", resource)};
    }
    const auto* claim = ClaimOf(store, volume, pod);
    if (claim == nullptr)
      return Unknown{fmt::format("its claim {} was not found", name),
                     "check the claim, or add claims to the snapshot"};
    if (VolumeBehind(store, *claim) == nullptr)
      return Unknown{fmt::format("no volume was found behind its claim {}", name),
                     "check the claim, or add volumes to the snapshot"};
  }
  return std::nullopt;
}

void FilterVolumeBinding(const Cycle& cycle, Feasibility& feasibility) {
  for (const api::Volume& volume : *cycle.pod.record->volumes) {
    if (!volume.persistent_volume_claim) continue;
    const auto* claim = ClaimOf(cycle.cluster.store(), volume, *cycle.pod.record);
    if (claim == nullptr || claim->phase == api::ClaimPhase::kLost ||
        claim->metadata.deletion_timestamp) {
      feasibility.Reject(cycle.nodes.all(), Rejection::kClaimUnusable);
    }
  }
  for (const api::PersistentVolume* volume : BoundVolumes(cycle)) {
    if (!volume->required_node_affinity) continue;
    cluster::NodeSet reached = cycle.NoNodes();
    for (const api::NodeSelectorTerm& term : volume->required_node_affinity->terms) {
      // The scheduler tests a volume against a node's labels alone, so matchFields always passes.
      const bool only_fields = term.match_expressions.empty() && !term.match_fields.empty();
      reached |= only_fields ? cycle.nodes.all()
                             : cycle.nodes.Matching(api::NodeSelectorTerm{term.match_expressions});
    }
    feasibility.KeepOnly(reached, Rejection::kVolumeAffinity);
  }
}

}  // namespace rebalancer::scheduler
