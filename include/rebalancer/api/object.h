#pragma once

#include <cstdint>
#include <functional>
#include <variant>

#include "rebalancer/api/admission.h"
#include "rebalancer/api/kind.h"
#include "rebalancer/api/node.h"
#include "rebalancer/api/pod.h"
#include "rebalancer/api/volume.h"
#include "rebalancer/api/workload.h"

namespace rebalancer::api {

// Kubernetes objects, trimmed to the fields that we read. In the order of Kind.
using Object =
    std::variant<Namespace, Node, Pod, ReplicaSet, ReplicationController, StatefulSet, Deployment,
                 Service, PodDisruptionBudget, PersistentVolumeClaim, PersistentVolume, CsiNode,
                 VolumeAttachment, PriorityClass, ResourceQuota, LimitRange, ServiceAccount,
                 RuntimeClass, HorizontalPodAutoscaler>;
static_assert(std::variant_size_v<Object> == kKindCount);

inline Kind KindOf(const Object& object) { return static_cast<Kind>(object.index()); }

const ObjectMeta& MetadataOf(const Object& object);

// Receives objects one at a time, as they are decoded.
using ObjectSink = std::function<void(Object&&)>;

}  // namespace rebalancer::api
