#pragma once

#include "harness/cluster.h"

namespace rebalancer::e2e {

// A user with the role of kubernetes-sigs/descheduler.
inline Access UpstreamAccess(Cluster& cluster) {
  return cluster.AccessWithRules("descheduler", Json::parse(R"([
    {"apiGroups": [""], "resources": ["nodes", "namespaces", "pods", "persistentvolumeclaims"],
     "verbs": ["get", "list", "watch"]},
    {"apiGroups": ["scheduling.k8s.io"], "resources": ["priorityclasses"],
     "verbs": ["get", "list", "watch"]},
    {"apiGroups": ["policy"], "resources": ["poddisruptionbudgets"],
     "verbs": ["get", "list", "watch"]},
    {"apiGroups": [""], "resources": ["pods"], "verbs": ["delete"]},
    {"apiGroups": [""], "resources": ["pods/eviction"], "verbs": ["create"]},
    {"apiGroups": ["events.k8s.io"], "resources": ["events"], "verbs": ["create", "update"]},
    {"apiGroups": ["coordination.k8s.io"], "resources": ["leases"], "verbs": ["create", "update"]},
    {"apiGroups": ["coordination.k8s.io"], "resources": ["leases"],
     "resourceNames": ["descheduler"], "verbs": ["get", "patch", "delete"]}])"));
}

}  // namespace rebalancer::e2e
