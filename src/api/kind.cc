#include "rebalancer/api/kind.h"

#include <array>

namespace rebalancer::api {
namespace {

constexpr std::array<KindInfo, kKindCount> kKinds = {{
    {Kind::kNamespace, "Namespace", "v1", "namespaces"},
    {Kind::kNode, "Node", "v1", "nodes"},
    {Kind::kPod, "Pod", "v1", "pods"},
    {Kind::kReplicaSet, "ReplicaSet", "apps/v1", "replicasets"},
    {Kind::kReplicationController, "ReplicationController", "v1", "replicationcontrollers"},
    {Kind::kStatefulSet, "StatefulSet", "apps/v1", "statefulsets"},
    {Kind::kDeployment, "Deployment", "apps/v1", "deployments"},
    {Kind::kService, "Service", "v1", "services"},
    {Kind::kPodDisruptionBudget, "PodDisruptionBudget", "policy/v1", "poddisruptionbudgets"},
    {Kind::kPersistentVolumeClaim, "PersistentVolumeClaim", "v1", "persistentvolumeclaims"},
    {Kind::kPersistentVolume, "PersistentVolume", "v1", "persistentvolumes"},
    {Kind::kCsiNode, "CSINode", "storage.k8s.io/v1", "csinodes"},
    {Kind::kVolumeAttachment, "VolumeAttachment", "storage.k8s.io/v1", "volumeattachments"},
    {Kind::kPriorityClass, "PriorityClass", "scheduling.k8s.io/v1", "priorityclasses"},
    {Kind::kResourceQuota, "ResourceQuota", "v1", "resourcequotas"},
    {Kind::kLimitRange, "LimitRange", "v1", "limitranges"},
    {Kind::kServiceAccount, "ServiceAccount", "v1", "serviceaccounts"},
    {Kind::kRuntimeClass, "RuntimeClass", "node.k8s.io/v1", "runtimeclasses"},
    {Kind::kHorizontalPodAutoscaler, "HorizontalPodAutoscaler", "autoscaling/v2",
     "horizontalpodautoscalers"},
}};

}  // namespace

std::span<const KindInfo> AllKinds() { return kKinds; }

const KindInfo& InfoOf(Kind kind) { return kKinds[static_cast<size_t>(kind)]; }

}  // namespace rebalancer::api
