# A band so narrow that a third of all pods are proposed, and nearly all of those are held.
apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
profiles:
- name: default
  pluginConfig:
  - name: DefaultEvictor
  - name: LowNodeUtilization
    args:
      useDeviationThresholds: true
      thresholds: {cpu: 3, memory: 3}
      targetThresholds: {cpu: 3, memory: 3}
  plugins:
    balance:
      enabled: [LowNodeUtilization]
