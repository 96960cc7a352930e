apiVersion: {{ eq .Values.kind "Deployment" | ternary "apps/v1" "batch/v1" }}
kind: {{ .Values.kind }}
metadata:
  {{- include "rebalancer.metadata" . | nindent 2 }}
spec:
{{- if eq .Values.kind "CronJob" }}
  schedule: {{ quote .Values.schedule }}
  suspend: {{ .Values.suspend }}
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 300
  jobTemplate:
    spec:
      {{- include "rebalancer.job" . | nindent 6 }}
{{- else if eq .Values.kind "Job" }}
  {{- include "rebalancer.job" . | nindent 2 }}
{{- else }}
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- include "rebalancer.labels" . | nindent 6 }}
  template:
    {{- include "rebalancer.pod" . | nindent 4 }}
{{- end }}
