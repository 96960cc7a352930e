{{- if .Values.rbac.create }}
{{- $policy := .Values.deschedulerPolicy }}
{{ include "rebalancer.role" (list . "read-only" "") }}
- apiGroups: [""]
  resources:
  - limitranges
  - namespaces
  - nodes
  - persistentvolumeclaims
  - persistentvolumes
  - pods
  - replicationcontrollers
  - resourcequotas
  - serviceaccounts
  - services
  verbs: [get, list, watch]
- apiGroups: [apps]
  resources: [deployments, replicasets, statefulsets]
  verbs: [get, list, watch]
- apiGroups: [node.k8s.io]
  resources: [runtimeclasses]
  verbs: [get, list, watch]
- apiGroups: [autoscaling]
  resources: [horizontalpodautoscalers]
  verbs: [get, list, watch]
- apiGroups: [policy]
  resources: [poddisruptionbudgets]
  verbs: [get, list, watch]
- apiGroups: [scheduling.k8s.io]
  resources: [priorityclasses]
  verbs: [get, list, watch]
- apiGroups: [storage.k8s.io]
  resources: [csinodes, volumeattachments]
  verbs: [get, list, watch]
# For MakeRoomForPendingPods, to see whether an autoscaler is adding a node.
- apiGroups: [""]
  resources: [events]
  verbs: [list]
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [rebalancer-state]
  verbs: [get, list]

{{- if not .Values.dryRun }}
{{ include "rebalancer.role" (list . "evict" "") }}
- apiGroups: [""]
  resources: [pods/eviction]
  verbs: [create]
- apiGroups: [events.k8s.io]
  resources: [events]
  verbs: [create]
# To see that those which a pod names are still there. Only their metadata is asked for.
- apiGroups: [""]
  resources: [configmaps]
  verbs: [get]
# To keep copies in other namespaces, and descheduler, from evicting at the same time.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [get, list]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [rebalancer, descheduler]
  verbs: [update]
{{ include "rebalancer.role" (list . "state" .Release.Namespace) }}
# RBAC cannot limit create to one name.
- apiGroups: [""]
  resources: [configmaps]
  verbs: [create]
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [rebalancer-state]
  verbs: [patch]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
{{- if or .Values.rbac.startFirst ($policy.rebalancer).startFirst }}
{{ include "rebalancer.role" (list . "start-first" "") }}
- apiGroups: [""]
  resources: [pods]
  verbs: [patch]
{{- end }}
{{- end }}

{{- $reads_usage := ($policy.metricsCollector).enabled }}
{{- range $policy.metricsProviders }}
{{- $reads_usage = or $reads_usage (eq .source "KubernetesMetrics") }}
{{- with ((.prometheus).authToken).secretReference }}
{{ include "rebalancer.role" (list $ "prometheus-token" (required "secretReference needs a namespace" .namespace)) }}
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [{{ required "secretReference needs a name" .name | quote }}]
  verbs: [get]
{{- end }}
{{- end }}
{{- if $reads_usage }}
{{ include "rebalancer.role" (list . "metrics-usage" "") }}
- apiGroups: [metrics.k8s.io]
  resources: [nodes, pods]
  verbs: [list]
{{- end }}
{{- end }}
