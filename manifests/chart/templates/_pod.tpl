{{- define "rebalancer.pod" -}}
{{- $controller := eq .Values.kind "Deployment" -}}
metadata:
  labels:
    {{- merge (include "rebalancer.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 4 }}
  {{- with .Values.podAnnotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  serviceAccountName: {{ include "rebalancer.account" . }}
  restartPolicy: {{ ternary "Always" "Never" $controller }}
  {{- range $key := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
  {{- with get $.Values $key }}
  {{ $key }}:
    {{- toYaml . | nindent 4 }}
  {{- end }}
  {{- end }}
  securityContext:
    {{- toYaml .Values.podSecurityContext | nindent 4 }}
  containers:
  - name: rebalancer
    image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
    imagePullPolicy: {{ .Values.image.pullPolicy }}
    command: [/bin/rebalancer]
    args:
    - run
    - --policy-config-file=/policy-dir/policy.yaml
    - --state-namespace=$(POD_NAMESPACE)
    - --v=1
    {{- if $controller }}
    - {{ printf "--descheduling-interval=%s" .Values.deschedulingInterval | quote }}
    - --leader-elect
    - --leader-elect-resource-name=rebalancer
    {{- end }}
    {{- if .Values.dryRun }}
    - --dry-run
    {{- end }}
    {{- range .Values.extraArgs }}
    - {{ quote . }}
    {{- end }}
    env:
    - name: POD_NAMESPACE
      valueFrom:
        fieldRef: {fieldPath: metadata.namespace}
    ports:
    - {name: https, containerPort: 10258}
    livenessProbe:
      httpGet: {path: /healthz, port: https, scheme: HTTPS}
      periodSeconds: 20
      timeoutSeconds: 5
    resources:
      {{- toYaml .Values.resources | nindent 6 }}
    securityContext:
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
      capabilities: {drop: [ALL]}
    volumeMounts:
    - {name: policy, mountPath: /policy-dir, readOnly: true}
  volumes:
  - name: policy
    configMap: {name: {{ .Release.Name }}-policy}
{{- end }}

{{- define "rebalancer.job" -}}
backoffLimit: 0
activeDeadlineSeconds: {{ int64 .Values.activeDeadlineSeconds }}
template:
  {{- include "rebalancer.pod" . | nindent 2 }}
{{- end }}
