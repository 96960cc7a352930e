apiVersion: v1
kind: ConfigMap
metadata:
  name: scheduler
data:
  config.yaml: |
    apiVersion: kubescheduler.config.k8s.io/v1
    kind: KubeSchedulerConfiguration
    leaderElection:
      leaderElect: false
    percentageOfNodesToScore: 30
    profiles:
    - schedulerName: default-scheduler
    - schedulerName: packer
      percentageOfNodesToScore: 0
      pluginConfig:
      - name: DefaultPreemption
        args:
          minCandidateNodesAbsolute: 50
      - name: NodeResourcesFit
        args:
          apiVersion: kubescheduler.config.k8s.io/v1
          kind: NodeResourcesFitArgs
          scoringStrategy:
            type: MostAllocated
