# yaml-language-server: $schema=schema.json
#
# Availability: lose as few replicas as possible when a node or a zone fails. The built-in policy,
# and also the rules that nodes and neighbours can break after a pod has been placed.
apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy

# What is left over goes to the next run.
maxNoOfPodsToEvictTotal: 100

rebalancer:
  # Scratch space in memory or from a sidecar does not protect a pod.
  ignoreDisposableEmptyDirs: true
  # To start a Deployment's replacement before its pod stops, which also lets lone replicas move:
  # startFirst: true

profiles:
- name: availability
  pluginConfig:
  - name: DefaultEvictor
    args:
      # A pod that has just started is left to warm up.
      minPodAge: 10m
  # Its node has lost a label that the pod requires.
  - name: RemovePodsViolatingNodeAffinity
    args:
      nodeAffinityType: [requiredDuringSchedulingIgnoredDuringExecution]
  # Its node has gained a NoSchedule taint. A cordon alone is no request to drain.
  - name: RemovePodsViolatingNodeTaints
    args:
      excludedTaints: [node.kubernetes.io/unschedulable]
  # The pod that it must be near has moved away.
  - name: RemovePodsViolatingInterPodAffinity
  - name: RemovePodsViolatingInterPodAntiAffinity
  - name: RemovePodsViolatingTopologySpreadConstraint
    args:
      constraints: [DoNotSchedule, ScheduleAnyway]
  - name: RemoveZoneImbalance
  - name: RemoveDuplicates
  plugins:
    deschedule:
      enabled:
      - RemovePodsViolatingNodeAffinity
      - RemovePodsViolatingNodeTaints
      - RemovePodsViolatingInterPodAffinity
      - RemovePodsViolatingInterPodAntiAffinity
    balance:
      enabled:
      - RemovePodsViolatingTopologySpreadConstraint
      - RemoveZoneImbalance
      - RemoveDuplicates
