# A copy of policies/default.yaml; docs/policy.md explains every key.
apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy

# Evictions in one run are limited only by disruption budgets. To cap them too:
# maxNoOfPodsToEvictTotal: 50
# maxNoOfPodsToEvictPerNode: 5
# maxNoOfPodsToEvictPerNamespace: 20

rebalancer:
  # An emptyDir that is in memory, injected with a sidecar or declared safe to evict does not
  # protect its pod. Otherwise nothing would move on a service mesh.
  ignoreDisposableEmptyDirs: true

profiles:
- name: default
  pluginConfig:
  # Leaves alone DaemonSet, system-critical and ownerless pods, and those with data on their node.
  - name: DefaultEvictor
  # Pods next to one that they must, or would rather, stay away from.
  - name: RemovePodsViolatingInterPodAntiAffinity
  # Pods beyond the maxSkew of their own topologySpreadConstraints, hard or soft.
  - name: RemovePodsViolatingTopologySpreadConstraint
    args:
      constraints: [DoNotSchedule, ScheduleAnyway]
  # Replicas above an even share of the zones that they can use.
  - name: RemoveZoneImbalance
  # Replicas above an even share of the nodes that they can use.
  - name: RemoveDuplicates
  plugins:
    deschedule:
      enabled:
      - RemovePodsViolatingInterPodAntiAffinity
    balance:
      enabled:
      - RemovePodsViolatingTopologySpreadConstraint
      - RemoveZoneImbalance
      - RemoveDuplicates
