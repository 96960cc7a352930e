# yaml-language-server: $schema=schema.json
#
# A hot node: move pods from nodes that are nearly full to cool ones. It needs
# `kubectl apply -k manifests/steering`; without that, only what the scheduler would do by itself.
apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy

maxNoOfPodsToEvictPerNode: 5

rebalancer:
  steer: true
  # Scratch space in memory or from a sidecar does not protect a pod.
  ignoreDisposableEmptyDirs: true

profiles:
- name: hot-node
  pluginConfig:
  - name: DefaultEvictor
    args:
      minPodAge: 10m
  - name: LowNodeUtilization
    args:
      # By requests. A node is cool at or below both of these,
      thresholds: {cpu: 60, memory: 60}
      # and hot above either of these.
      targetThresholds: {cpu: 80, memory: 80}
  # These also keep relief from putting replicas together.
  - name: RemoveZoneImbalance
  - name: RemoveDuplicates
  plugins:
    balance:
      enabled:
      - LowNodeUtilization
      - RemoveZoneImbalance
      - RemoveDuplicates
