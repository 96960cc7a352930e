# yaml-language-server: $schema=schema.json
#
# Packing: empty the least used nodes, so that an autoscaler can remove them. A node is started on
# only if all of its pods can go.
#
# This needs rebalancer.steer, or a scheduler that packs. The default one would put the pods
# back, and `plan` then says so. `rebalancer verify` shows which kind you have.
apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy

maxNoOfPodsToEvictTotal: 100

rebalancer:
  # Scratch space in memory or from a sidecar does not protect a pod.
  ignoreDisposableEmptyDirs: true
  # Once `verify` agrees, name your scheduler here or with --scheduler-config:
  # schedulerConfig: most-allocated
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
  - name: HighNodeUtilization
    args:
      # A node is underused when its pods request no more than this percentage of both.
      thresholds:
        cpu: 30
        memory: 30
  plugins:
    balance:
      enabled:
      - HighNodeUtilization
