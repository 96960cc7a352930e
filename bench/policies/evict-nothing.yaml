# The four core strategies, with nothing evicted, so that the cluster stays as it is.
apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
maxNoOfPodsToEvictTotal: 0
profiles:
- name: default
  pluginConfig:
  - name: DefaultEvictor
  - name: RemovePodsViolatingInterPodAntiAffinity
  - name: RemovePodsViolatingTopologySpreadConstraint
    args: {constraints: [DoNotSchedule, ScheduleAnyway]}
  - name: RemoveZoneImbalance
  - name: RemoveDuplicates
  plugins:
    deschedule:
      enabled: [RemovePodsViolatingInterPodAntiAffinity]
    balance:
      enabled: [RemovePodsViolatingTopologySpreadConstraint, RemoveZoneImbalance, RemoveDuplicates]
