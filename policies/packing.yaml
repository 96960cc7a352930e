# yaml-language-server: $schema=schema.json
#
# Packing: make room for Pending pods, and empty the nodes that are not needed, so that an
# autoscaler or you can remove them. It needs `kubectl apply -k manifests/steering`.
apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy

maxNoOfPodsToEvictTotal: 100

rebalancer:
  steer: true
  # Scratch space in memory or from a sidecar does not protect a pod.
  ignoreDisposableEmptyDirs: true
  # Lets a Deployment's only replica move, without downtime. It needs manifests/start-first.
  # startFirst: true
  #
  # To pack at night only:
  # timeWindows:
  # - {start: "22:00", end: "05:00", timeZone: Europe/Berlin}

profiles:
- name: packing
  pluginConfig:
  - name: DefaultEvictor
    args:
      minPodAge: 10m
  - name: MakeRoomForPendingPods
  - name: ConsolidateNodes
    args:
      # The nodes that stay are filled up to this share of what they can hold.
      targetThresholds: {cpu: 90, memory: 90}
      # nodeSelector: pool=general   # The nodes that may go.
      # minNodes: 3
      # maxNodesPerRun: 5
      # priceLabel: example.com/hourly-price
  plugins:
    balance:
      enabled:
      - MakeRoomForPendingPods
      - ConsolidateNodes
