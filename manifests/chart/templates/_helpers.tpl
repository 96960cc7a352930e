{{- define "rebalancer.labels" -}}
app.kubernetes.io/name: rebalancer
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "rebalancer.metadata" -}}
name: {{ .Release.Name | quote }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "rebalancer.labels" . | nindent 2 }}
{{- end }}

{{- define "rebalancer.account" -}}
{{ .Values.serviceAccount.name | default .Release.Name | quote }}
{{- end }}

{{/* A role and its binding, given (list ROOT SUFFIX NAMESPACE); the rules follow the call. With no
namespace it is a ClusterRole. */}}
{{- define "rebalancer.role" -}}
{{- $root := index . 0 }}
{{- $name := printf "%s-%s" $root.Release.Name (index . 1) }}
{{- $namespace := index . 2 }}
{{- $kind := empty $namespace | ternary "ClusterRole" "Role" }}
{{- $metadata := dict "name" $name }}
{{- if $namespace }}{{ $_ := set $metadata "namespace" $namespace }}{{ end -}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata: {{ toJson $metadata }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $name }}}
subjects:
- kind: ServiceAccount
  name: {{ include "rebalancer.account" $root }}
  namespace: {{ $root.Release.Namespace | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata: {{ toJson $metadata }}
rules:
{{- end }}
