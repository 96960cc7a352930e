#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "rebalancer/cluster/node_set.h"

namespace rebalancer::scheduler {

enum class Rejection : uint8_t {
  kCordoned,
  kTaint,
  kNodeAffinity,
  kHostPort,
  kResources,
  kClaimInUse,
  kDiskConflict,
  kVolumeLimit,
  kClaimUnusable,
  kVolumeAffinity,
  kVolumeZone,
  kSpreadKeyMissing,
  kSpread,
  kPodAffinity,
  kPodAntiAffinity,
  kResidentAntiAffinity,
  kNodeFeature,
};

// Said of a node: "is cordoned".
std::string_view Describe(Rejection rejection);

// The nodes that pass the filters, and for each other node the first filter that it failed.
class Feasibility {
 public:
  struct Rejected {
    Rejection reason;
    cluster::NodeSet nodes;
  };

  Feasibility() = default;
  explicit Feasibility(cluster::NodeSet all) : feasible_(std::move(all)) {}

  void Reject(cluster::NodeSet nodes, Rejection reason);
  void KeepOnly(const cluster::NodeSet& nodes, Rejection reason);

  const cluster::NodeSet& nodes() const { return feasible_; }
  std::span<const Rejected> rejected() const { return rejected_; }
  std::optional<Rejection> WhyNot(cluster::NodeId node) const;

 private:
  cluster::NodeSet feasible_;
  std::vector<Rejected> rejected_;
};

}  // namespace rebalancer::scheduler
