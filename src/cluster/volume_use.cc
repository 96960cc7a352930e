#include "rebalancer/cluster/volume_use.h"

#include <algorithm>

namespace rebalancer::cluster {
namespace {

// In-tree disks count against the CSI drivers that they have been migrated to.
template <typename Source>
std::optional<CsiVolume> MigratedDisk(const Source& source) {
  if (source.aws_elastic_block_store)
    return CsiVolume{"ebs.csi.aws.com", source.aws_elastic_block_store->id};
  if (source.gce_persistent_disk)
    return CsiVolume{"pd.csi.storage.gke.io", source.gce_persistent_disk->id};
  if (source.azure_disk) return CsiVolume{"disk.csi.azure.com", source.azure_disk->id};
  return std::nullopt;
}

std::optional<CsiVolume> CsiVolumeNamed(const Store& store, const std::string& name) {
  const api::PersistentVolume* volume = Lookup(store.tables().volumes, "", name);
  if (volume == nullptr) return std::nullopt;
  if (volume->csi) return CsiVolume{volume->csi->driver, volume->csi->volume_handle};
  return MigratedDisk(*volume);
}

}  // namespace

bool IsExclusiveDisk(const api::Volume& volume) {
  return volume.gce_persistent_disk || volume.aws_elastic_block_store || volume.iscsi || volume.rbd;
}

std::optional<std::string> ClaimNameOf(const api::Volume& volume, const PodRecord& pod) {
  if (volume.persistent_volume_claim) return volume.persistent_volume_claim->claim_name;
  if (volume.ephemeral) return pod.name + "-" + volume.name;
  return std::nullopt;
}

const api::PersistentVolumeClaim* ClaimOf(const Store& store, const api::Volume& volume,
                                          const PodRecord& pod) {
  const std::optional<std::string> name = ClaimNameOf(volume, pod);
  return name ? Lookup(store.tables().claims, pod.ns(), *name) : nullptr;
}

bool IsShareable(const Store& store, const api::Volume& volume, const PodRecord& pod) {
  if (!volume.persistent_volume_claim) return !IsExclusiveDisk(volume) && !volume.azure_disk;
  const api::PersistentVolumeClaim* claim = ClaimOf(store, volume, pod);
  if (claim == nullptr) return false;
  // The attach controller goes by the volume's modes, which may be wider than the claim's.
  const api::PersistentVolume* behind = Lookup(store.tables().volumes, "", claim->volume_name);
  const auto& modes = behind != nullptr && !behind->access_modes.empty() ? behind->access_modes
                                                                         : claim->access_modes;
  const auto has = [&](api::AccessMode mode) { return std::ranges::count(modes, mode) > 0; };
  using enum api::AccessMode;
  return has(kReadWriteMany) || (has(kReadOnlyMany) && volume.persistent_volume_claim->read_only) ||
         !(has(kReadWriteOnce) || has(kReadWriteOncePod) || has(kUnknown));
}

VolumeUse::VolumeUse(const Store& store, const NodeIndex& nodes)
    : store_(store), node_count_(nodes.size()) {
  for (const auto& [key, csi_node] : store.tables().csi_nodes) {
    const NodeId node = nodes.Find(key.name);
    if (node == kNoNode) continue;
    for (const api::CsiNodeDriver& driver : csi_node.drivers)
      SlotsOf(driver.name, node).limit = driver.allocatable_count;
  }
  for (const auto& [key, attachment] : store.tables().attachments) {
    const NodeId node = nodes.Find(attachment.node_name);
    const auto volume = CsiVolumeNamed(store, attachment.persistent_volume_name);
    if (node == kNoNode || !volume) continue;
    if (!std::exchange(holders_[*volume][node].attached, true))
      ++SlotsOf(volume->driver, node).only_attached;
  }
}

VolumeUse::Slots& VolumeUse::SlotsOf(const std::string& driver, NodeId node) {
  return slots_.try_emplace(driver, node_count_).first->second[node];
}

std::optional<CsiVolume> VolumeUse::CsiVolumeOf(const api::Volume& volume,
                                                const PodRecord& pod) const {
  const api::PersistentVolumeClaim* claim = ClaimOf(store_, volume, pod);
  return claim != nullptr ? CsiVolumeNamed(store_, claim->volume_name) : MigratedDisk(volume);
}

std::map<NodeId, int32_t> VolumeUse::UsersOf(const api::Volume& volume,
                                             const PodRecord& pod) const {
  std::map<NodeId, int32_t> users;
  // Several claims can lead to one disk.
  if (const std::optional<CsiVolume> csi = CsiVolumeOf(volume, pod);
      csi && holders_.contains(*csi)) {
    for (const auto& [node, holder] : holders_.at(*csi)) {
      if (holder.pods > 0) users[node] = holder.pods;
    }
  } else if (const auto& claim = volume.persistent_volume_claim) {
    const auto found = claim_users_.find({pod.ns(), claim->claim_name});
    if (found != claim_users_.end()) users = found->second;
  }
  return users;
}

std::vector<CsiVolume> VolumeUse::CsiVolumesOf(const PodRecord& pod) const {
  std::vector<CsiVolume> found;
  for (const api::Volume& volume : *pod.volumes) {
    std::optional<CsiVolume> csi = CsiVolumeOf(volume, pod);
    if (csi && std::ranges::count(found, *csi) == 0) found.push_back(*std::move(csi));
  }
  std::ranges::sort(found);
  return found;
}

void VolumeUse::Count(const PodRecord& pod, NodeId node, int sign) {
  if (pod.volumes->empty()) return;
  for (const api::Volume& volume : *pod.volumes) {
    if (!volume.persistent_volume_claim) continue;
    auto& users = claim_users_[{pod.ns(), volume.persistent_volume_claim->claim_name}];
    users[node] += sign;
    if (users[node] == 0) users.erase(node);
  }
  for (const CsiVolume& volume : CsiVolumesOf(pod)) {
    Holder& holder = holders_[volume][node];
    const bool was_used = holder.pods > 0;
    holder.pods += sign;
    if (was_used == (holder.pods > 0)) continue;
    Slots& slots = SlotsOf(volume.driver, node);
    slots.for_pods += sign;
    if (holder.attached) slots.only_attached -= sign;
  }
}

bool VolumeUse::InUse(const ObjectKey& claim) const {
  const auto found = claim_users_.find(claim);
  return found != claim_users_.end() && !found->second.empty();
}

NodeSet VolumeUse::OverLimit(const std::vector<CsiVolume>& volumes, Attachments attachments) const {
  NodeSet over = NodeSet::None(node_count_);
  for (const auto& [driver, slots] : slots_) {
    const auto wanted =
        static_cast<int32_t>(std::ranges::count(volumes, driver, &CsiVolume::driver));
    if (wanted == 0) continue;
    std::vector<int32_t> added(node_count_, wanted);
    for (const CsiVolume& volume : volumes) {
      const auto held = holders_.find(volume);
      if (volume.driver != driver || held == holders_.end()) continue;
      for (const auto& [node, holder] : held->second) added[node] -= holder.pods > 0 ? 1 : 0;
    }
    for (NodeId node = 0; node < node_count_; ++node) {
      const Slots& here = slots[node];
      const int32_t used =
          here.for_pods + (attachments == Attachments::kCounted ? here.only_attached : 0);
      if (here.limit && added[node] > 0 && used + added[node] > *here.limit) over.Add(node);
    }
  }
  return over;
}

}  // namespace rebalancer::cluster
