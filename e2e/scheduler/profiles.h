#pragma once

#include "harness/cluster.h"
#include "harness/scheduler_configs.h"

namespace rebalancer::e2e {

inline constexpr const char* kGkeScheduler = "gke.io/optimize-utilization-scheduler";

inline constexpr const char* kSeveralProfilesConfig = R"(
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles:
- schedulerName: default-scheduler
- schedulerName: gke.io/optimize-utilization-scheduler
  pluginConfig:
  - {name: NodeResourcesFit, args: {scoringStrategy: {type: MostAllocated}}}
- schedulerName: ignoring
  pluginConfig:
  - {name: InterPodAffinity, args: {ignorePreferredTermsOfExistingPods: true}}
)";

// Each is started once, and is empty when it is handed out.
inline Cluster& PackingCluster() {
  static Cluster cluster({.scheduler_config = kPackingConfig});
  cluster.Wipe();
  return cluster;
}

inline Cluster& ClusterWithSeveralProfiles() {
  static Cluster cluster({.scheduler_config = kSeveralProfilesConfig, .scheduler_log = true});
  cluster.Wipe();
  return cluster;
}

}  // namespace rebalancer::e2e
