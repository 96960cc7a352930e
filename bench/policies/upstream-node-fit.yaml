# As upstream.yaml, and it checks that each victim fits on another node: its nearest to a simulation.
apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
maxNoOfPodsToEvictTotal: 0
profiles:
- name: default
  pluginConfig:
  - name: DefaultEvictor
    args: {nodeFit: true}
  - name: RemovePodsViolatingInterPodAntiAffinity
  - name: RemovePodsViolatingTopologySpreadConstraint
    args: {constraints: [DoNotSchedule, ScheduleAnyway]}
  - name: RemoveDuplicates
  plugins:
    deschedule:
      enabled: [RemovePodsViolatingInterPodAntiAffinity]
    balance:
      enabled: [RemovePodsViolatingTopologySpreadConstraint, RemoveDuplicates]
