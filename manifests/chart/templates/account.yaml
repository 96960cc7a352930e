{{- if .Values.serviceAccount.create }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "rebalancer.account" . }}
  namespace: {{ .Release.Namespace | quote }}
{{- end }}
