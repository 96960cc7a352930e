# Every strategy at once. It is a load for the planner, not a policy to copy.
apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
profiles:
- name: default
  pluginConfig:
  - name: DefaultEvictor
  - name: RemovePodsViolatingInterPodAntiAffinity
  - name: RemovePodsViolatingInterPodAffinity
  - name: RemovePodsViolatingNodeAffinity
    args:
      nodeAffinityType:
      - requiredDuringSchedulingIgnoredDuringExecution
      - preferredDuringSchedulingIgnoredDuringExecution
  - name: RemovePodsViolatingNodeTaints
  - name: PodLifeTime
    args: {maxPodLifeTimeSeconds: 3600, states: [Pending]}
  - name: RemoveFailedPods
  - name: RemovePodsHavingTooManyRestarts
    args: {podRestartThreshold: 100}
  - name: RemovePodsViolatingTopologySpreadConstraint
    args: {constraints: [DoNotSchedule, ScheduleAnyway]}
  - name: RemoveZoneImbalance
  - name: RemoveDuplicates
  - name: LowNodeUtilization
    args:
      thresholds: {cpu: 30, memory: 30}
      targetThresholds: {cpu: 40, memory: 40}
  - name: HighNodeUtilization
    args:
      thresholds: {cpu: 15, memory: 15}
  plugins:
    deschedule:
      enabled:
      - RemovePodsViolatingInterPodAntiAffinity
      - RemovePodsViolatingInterPodAffinity
      - RemovePodsViolatingNodeAffinity
      - RemovePodsViolatingNodeTaints
      - PodLifeTime
      - RemoveFailedPods
      - RemovePodsHavingTooManyRestarts
    balance:
      enabled:
      - RemovePodsViolatingTopologySpreadConstraint
      - RemoveZoneImbalance
      - RemoveDuplicates
      - LowNodeUtilization
      - HighNodeUtilization
