# yaml-language-server: $schema=schema.json
#
# Spot return: move pods back from on-demand nodes once spot nodes have room again. It acts on
# pods that say what they prefer, with whichever label marks your spot nodes:
#
#   affinity:
#     nodeAffinity:
#       preferredDuringSchedulingIgnoredDuringExecution:
#       - weight: 100
#         preference:
#           matchExpressions:
#           - {key: karpenter.sh/capacity-type, operator: In, values: [spot]}
apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy

# Return gradually: spot capacity that has just come back may go again.
maxNoOfPodsToEvictTotal: 20

rebalancer:
  # Scratch space in memory or from a sidecar does not protect a pod.
  ignoreDisposableEmptyDirs: true
  # Trust a spot node only after it has lasted this long.
  nodeWarmUp: 15m

profiles:
- name: spot-return
  pluginConfig:
  - name: DefaultEvictor
    args:
      # A pod that an interruption has just restarted is not restarted again at once.
      minPodAge: 30m
  - name: RemovePodsViolatingNodeAffinity
    args:
      nodeAffinityType: [preferredDuringSchedulingIgnoredDuringExecution]
  plugins:
    deschedule:
      enabled:
      - RemovePodsViolatingNodeAffinity
