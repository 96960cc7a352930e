# yaml-language-server: $schema=schema.json
#
# GPUs: gather scattered pods so that a large one can run, and empty the GPU nodes that are not
# needed. It needs `kubectl apply -k manifests/steering`.
apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy

maxNoOfPodsToEvictTotal: 20

rebalancer:
  steer: true
  # Shared memory does not protect a pod.
  ignoreDisposableEmptyDirs: true
  # Models are slow to load.
  readyTimeout: 15m

profiles:
- name: gpus
  pluginConfig:
  - name: DefaultEvictor
    args:
      minPodAge: 30m
  - name: MakeRoomForPendingPods
    args:
      maxMovesPerPod: 8
  - name: ConsolidateNodes
    args:
      # The label that NVIDIA's GPU Operator sets; change it to suit your nodes.
      nodeSelector: nvidia.com/gpu.present=true
      maxNodesPerRun: 2
  plugins:
    balance:
      enabled:
      - MakeRoomForPendingPods
      - ConsolidateNodes
