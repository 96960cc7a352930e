#include <algorithm>
#include <utility>

#include "../plugins.h"

namespace rebalancer::scheduler {
namespace {

bool SameDiskWritten(const std::optional<api::DiskSource>& a,
                     const std::optional<api::DiskSource>& b) {
  return a && b && a->id == b->id && !(a->read_only && b->read_only);
}

bool DisksConflict(const api::Volume& a, const api::Volume& b) {
  if (SameDiskWritten(a.gce_persistent_disk, b.gce_persistent_disk) ||
      SameDiskWritten(a.iscsi, b.iscsi))
    return true;
  if (a.aws_elastic_block_store && b.aws_elastic_block_store)
    return a.aws_elastic_block_store->id == b.aws_elastic_block_store->id;
  return a.rbd && b.rbd && a.rbd->pool == b.rbd->pool && a.rbd->image == b.rbd->image &&
         !(a.rbd->read_only && b.rbd->read_only) &&
         std::ranges::find_first_of(a.rbd->monitors, b.rbd->monitors) != a.rbd->monitors.end();
}

bool IsSoleUseClaimTaken(const Cycle& cycle, const std::string& name) {
  const std::string& ns = cycle.pod.record->ns();
  const auto* claim = cluster::Lookup(cycle.cluster.store().tables().claims, ns, name);
  return claim != nullptr &&
         std::ranges::count(claim->access_modes, api::AccessMode::kReadWriteOncePod) > 0 &&
         cycle.cluster.volume_use().InUse({ns, name});
}

}  // namespace

void FilterVolumeRestrictions(const Cycle& cycle, Feasibility& feasibility) {
  for (const api::Volume& volume : *cycle.pod.record->volumes) {
    if (volume.persistent_volume_claim &&
        IsSoleUseClaimTaken(cycle, volume.persistent_volume_claim->claim_name)) {
      feasibility.Reject(cycle.nodes.all(), Rejection::kClaimInUse);
    }
    if (!cluster::IsExclusiveDisk(volume)) continue;
    cluster::NodeSet taken = cycle.NoNodes();
    for (const cluster::Pod* resident : cycle.cluster.exclusive_users()) {
      for (const api::Volume& used : *resident->record->volumes) {
        if (DisksConflict(volume, used)) taken.Add(resident->node);
      }
    }
    feasibility.Reject(std::move(taken), Rejection::kDiskConflict);
  }
}

}  // namespace rebalancer::scheduler
