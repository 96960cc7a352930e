apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles:
- schedulerName: default-scheduler
- schedulerName: packing
  plugins:
    score:
      enabled: [{name: NodeResourcesFit, weight: 5}, {name: ImageLocality, weight: 3}]
      disabled: [{name: NodeResourcesBalancedAllocation}]
  pluginConfig:
  - name: NodeResourcesFit
    args:
      scoringStrategy:
        type: MostAllocated
        resources:
        - {name: cpu, weight: 3}
        - {name: memory, weight: 1}
        - {name: example.com/widget, weight: 2}
  - {name: InterPodAffinity, args: {hardPodAffinityWeight: 40}}
  - name: PodTopologySpread
    args:
      defaultingType: List
      defaultConstraints:
      - {maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule}
      - {maxSkew: 2, topologyKey: example.com/rack, whenUnsatisfiable: ScheduleAnyway}
- schedulerName: shaped
  plugins:
    multiPoint:
      enabled: [{name: TaintToleration, weight: 1}, {name: InterPodAffinity, weight: 7}]
      disabled: [{name: VolumeZone}, {name: ImageLocality}]
  pluginConfig:
  - name: NodeResourcesFit
    args:
      ignoredResourceGroups: [example.com]
      scoringStrategy:
        type: RequestedToCapacityRatio
        resources:
        - {name: cpu, weight: 2}
        - {name: memory, weight: 3}
        - {name: ephemeral-storage, weight: 1}
        requestedToCapacityRatio:
          shape:
          - {utilization: 10, score: 0}
          - {utilization: 45, score: 10}
          - {utilization: 90, score: 3}
  - name: NodeResourcesBalancedAllocation
    args:
      resources: [{name: cpu}, {name: memory}, {name: ephemeral-storage}, {name: example.com/widget}]
  - {name: InterPodAffinity, args: {ignorePreferredTermsOfExistingPods: true}}
  - name: NodeAffinity
    args:
      addedAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
          - matchExpressions: [{key: generation, operator: NotIn, values: [new]}]
        preferredDuringSchedulingIgnoredDuringExecution:
        - weight: 30
          preference:
            matchExpressions: [{key: disk, operator: Exists}]
