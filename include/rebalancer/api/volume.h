#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rebalancer/api/meta.h"
#include "rebalancer/api/selector.h"

namespace rebalancer::api {

// Stands for a message whose presence is all that we read.
struct Present {
  auto operator<=>(const Present&) const = default;
};

struct EmptyDirSource {
  std::string medium;

  auto operator<=>(const EmptyDirSource&) const = default;
};

struct ClaimSource {
  std::string claim_name;
  bool read_only = false;

  auto operator<=>(const ClaimSource&) const = default;
};

struct ImageSource {
  std::string reference;

  auto operator<=>(const ImageSource&) const = default;
};

// gcePersistentDisk.pdName, awsElasticBlockStore.volumeID, azureDisk.diskURI or iscsi.iqn.
struct DiskSource {
  std::string id;
  bool read_only = false;

  auto operator<=>(const DiskSource&) const = default;
};

struct RbdSource {
  std::vector<std::string> monitors;
  std::string image;
  std::string pool;
  bool read_only = false;

  auto operator<=>(const RbdSource&) const = default;
};

// A pod's volume. None is set for the kinds that do not bear on placement.
struct Volume {
  std::string name;
  std::optional<Present> host_path;
  std::optional<EmptyDirSource> empty_dir;
  std::optional<ClaimSource> persistent_volume_claim;
  std::optional<Present> ephemeral;
  std::optional<ImageSource> image;
  std::optional<DiskSource> gce_persistent_disk;
  std::optional<DiskSource> aws_elastic_block_store;
  std::optional<DiskSource> azure_disk;
  std::optional<DiskSource> iscsi;
  std::optional<RbdSource> rbd;
  std::optional<Present> nfs;
  std::string csi_driver;  // Of an inline CSI volume.
  ConfigReference config_map;
  std::vector<ConfigSource> projected;

  auto operator<=>(const Volume&) const = default;
};

enum class AccessMode : uint8_t {
  kUnknown,
  kReadWriteOnce,
  kReadOnlyMany,
  kReadWriteMany,
  kReadWriteOncePod
};
enum class ClaimPhase : uint8_t { kUnknown, kPending, kBound, kLost };

struct PersistentVolumeClaim {
  ObjectMeta metadata;
  std::vector<AccessMode> access_modes;
  std::string volume_name;
  std::string storage_class_name;
  ClaimPhase phase = ClaimPhase::kUnknown;

  auto operator<=>(const PersistentVolumeClaim&) const = default;
};

struct CsiSource {
  std::string driver;
  std::string volume_handle;

  auto operator<=>(const CsiSource&) const = default;
};

struct PersistentVolume {
  ObjectMeta metadata;
  std::optional<CsiSource> csi;
  std::optional<DiskSource> gce_persistent_disk;
  std::optional<DiskSource> aws_elastic_block_store;
  std::optional<DiskSource> azure_disk;
  std::optional<NodeSelector> required_node_affinity;
  std::vector<AccessMode> access_modes;
  std::optional<Present> host_path;
  std::optional<Present> local;
  std::optional<Present> nfs;

  auto operator<=>(const PersistentVolume&) const = default;
};

struct CsiNodeDriver {
  std::string name;
  std::optional<int32_t> allocatable_count;

  auto operator<=>(const CsiNodeDriver&) const = default;
};

struct CsiNode {
  ObjectMeta metadata;
  std::vector<CsiNodeDriver> drivers;

  auto operator<=>(const CsiNode&) const = default;
};

struct VolumeAttachment {
  ObjectMeta metadata;
  std::string attacher;
  std::string node_name;
  std::string persistent_volume_name;

  auto operator<=>(const VolumeAttachment&) const = default;
};

}  // namespace rebalancer::api
