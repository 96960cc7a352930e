#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "rebalancer/cluster/node_index.h"
#include "rebalancer/cluster/store.h"

namespace rebalancer::cluster {

// A volume as a CSI driver attaches it.
struct CsiVolume {
  std::string driver;
  std::string handle;

  auto operator<=>(const CsiVolume&) const = default;
};

// An inline disk that two pods on one node may not be able to share.
bool IsExclusiveDisk(const api::Volume& volume);

// The claim behind a pod's volume, if it has one.
std::optional<std::string> ClaimNameOf(const api::Volume& volume, const PodRecord& pod);

// Null unless the volume has a claim, and the store has that claim.
const api::PersistentVolumeClaim* ClaimOf(const Store& store, const api::Volume& volume,
                                          const PodRecord& pod);
// Whether pods on two nodes can have it mounted at once. False where we cannot tell.
bool IsShareable(const Store& store, const api::Volume& volume, const PodRecord& pod);

// Which claims and CSI volumes are in use, and on which nodes.
class VolumeUse {
 public:
  enum class Attachments : uint8_t { kIgnored, kCounted };

  VolumeUse(const Store& store, const NodeIndex& nodes);

  void Count(const PodRecord& pod, NodeId node, int sign);

  bool InUse(const ObjectKey& claim) const;
  // By node, the pods that use what is behind this volume of `pod`, that pod included.
  std::map<NodeId, int32_t> UsersOf(const api::Volume& volume, const PodRecord& pod) const;
  // Sorted, without repeats.
  std::vector<CsiVolume> CsiVolumesOf(const PodRecord& pod) const;
  // The nodes that could not attach `volumes` as well as those they have.
  NodeSet OverLimit(const std::vector<CsiVolume>& volumes, Attachments attachments) const;

 private:
  struct Holder {
    int32_t pods = 0;
    bool attached = false;
  };
  struct Slots {
    std::optional<int32_t> limit;
    int32_t for_pods = 0;
    int32_t only_attached = 0;
  };

  std::optional<CsiVolume> CsiVolumeOf(const api::Volume& volume, const PodRecord& pod) const;
  Slots& SlotsOf(const std::string& driver, NodeId node);

  const Store& store_;
  NodeId node_count_;
  std::map<ObjectKey, std::map<NodeId, int32_t>> claim_users_;
  std::map<CsiVolume, std::map<NodeId, Holder>> holders_;
  std::map<std::string, std::vector<Slots>> slots_;  // By driver and node.
};

}  // namespace rebalancer::cluster
