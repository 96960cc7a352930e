apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-policy
  namespace: {{ .Release.Namespace | quote }}
data:
  policy.yaml: |
    {{- toYaml .Values.deschedulerPolicy | nindent 4 }}
