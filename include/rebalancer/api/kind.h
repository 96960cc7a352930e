#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace rebalancer::api {

enum class Kind : uint8_t {
  kNamespace,
  kNode,
  kPod,
  kReplicaSet,
  kReplicationController,
  kStatefulSet,
  kDeployment,
  kService,
  kPodDisruptionBudget,
  kPersistentVolumeClaim,
  kPersistentVolume,
  kCsiNode,
  kVolumeAttachment,
  kPriorityClass,
  kResourceQuota,
  kLimitRange,
  kServiceAccount,
  kRuntimeClass,
  kHorizontalPodAutoscaler,
};
inline constexpr size_t kKindCount = static_cast<size_t>(Kind::kHorizontalPodAutoscaler) + 1;

struct KindInfo {
  Kind kind;
  std::string_view name;         // "ReplicaSet"
  std::string_view api_version;  // "apps/v1"
  std::string_view resource;     // "replicasets"
};

std::span<const KindInfo> AllKinds();
const KindInfo& InfoOf(Kind kind);

}  // namespace rebalancer::api
