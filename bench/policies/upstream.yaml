# Those of our four core strategies that descheduler has. It looks at everything and evicts nothing.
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
  - name: RemoveDuplicates
  plugins:
    deschedule:
      enabled: [RemovePodsViolatingInterPodAntiAffinity]
    balance:
      enabled: [RemovePodsViolatingTopologySpreadConstraint, RemoveDuplicates]
