# yaml-language-server: $schema=schema.json
#
# Clean-up: remove pods that have failed or are stuck. It looks at no pod that is running well.
apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy

maxNoOfPodsToEvictTotal: 200

rebalancer:
  # Scratch space in memory or from a sidecar does not protect a pod.
  ignoreDisposableEmptyDirs: true

profiles:
- name: clean-up
  pluginConfig:
  - name: DefaultEvictor
  # Failed pods that are more than a day old. A Job's stay, with their logs, until the Job goes.
  - name: RemoveFailedPods
    args:
      minPodLifetimeSeconds: 86400
      excludeOwnerKinds: [Job]
  # Pods that keep crashing get a fresh start, perhaps on another node.
  - name: RemovePodsHavingTooManyRestarts
    args:
      podRestartThreshold: 100
      includingInitContainers: true
      states: [CrashLoopBackOff]
  # Pods that have a node, but an hour on still have no containers. Evicting a Job's pod would use
  # up one of its retries.
  - name: PodLifeTime
    args:
      maxPodLifeTimeSeconds: 3600
      states: [ContainerCreating]
      ownerKinds:
        exclude: [Job]
  plugins:
    deschedule:
      enabled:
      - RemoveFailedPods
      - RemovePodsHavingTooManyRestarts
      - PodLifeTime
