# CronJob, Deployment or Job.
kind: CronJob

image:
  repository: rebalancer  # Where you pushed the image.
  tag: ""                 # Default: the chart's appVersion.
  pullPolicy: IfNotPresent
imagePullSecrets: []

# For a CronJob.
schedule: "*/10 * * * *"
suspend: false
# For a CronJob or a Job. Keep it above --timeout, which is 10m by default.
activeDeadlineSeconds: 1200
# For a Deployment. One replica works and the others stand by.
deschedulingInterval: 5m
replicas: 1

# Only log the plan. The right to evict is then not granted.
dryRun: false
# Further flags, such as --pushgateway-url=http://pushgateway.monitoring:9091.
extraArgs: []

rbac:
  create: true
  # Grants patch on pods, for workloads annotated rebalancer.io/start-first. A policy with
  # rebalancer.startFirst grants it too.
  startFirst: false
serviceAccount:
  create: true
  name: ""  # Default: the release's name.

# Installs alerts.yaml for the Prometheus Operator.
prometheusRule:
  enabled: false
  labels: {}

resources:
  requests: {cpu: 100m, memory: 256Mi}
  limits: {memory: 256Mi}
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  seccompProfile: {type: RuntimeDefault}
podAnnotations: {}
podLabels: {}
priorityClassName: ""
nodeSelector:
  kubernetes.io/os: linux
tolerations: []
affinity: {}

# A copy of policies/default.yaml; docs/policy.md explains every key. Helm merges your keys into
# it, and your `profiles` replace these.
deschedulerPolicy:
  apiVersion: descheduler/v1alpha2
  kind: DeschedulerPolicy
  rebalancer:
    ignoreDisposableEmptyDirs: true
  profiles:
  - name: default
    pluginConfig:
    - name: DefaultEvictor
    - name: RemovePodsViolatingInterPodAntiAffinity
    - name: RemovePodsViolatingTopologySpreadConstraint
      args:
        constraints: [DoNotSchedule, ScheduleAnyway]
    - name: RemoveZoneImbalance
    - name: RemoveDuplicates
    plugins:
      deschedule:
        enabled:
        - RemovePodsViolatingInterPodAntiAffinity
      balance:
        enabled:
        - RemovePodsViolatingTopologySpreadConstraint
        - RemoveZoneImbalance
        - RemoveDuplicates
