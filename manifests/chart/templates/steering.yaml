{{- if and (.Values.deschedulerPolicy.rebalancer).steer (not .Values.dryRun) }}
{{ .Files.Get "steering/admission.yaml" }}
{{- if .Values.rbac.create }}
{{ include "rebalancer.role" (list . "steering" "") }}
# nominate-only is no real verb: it puts its holder under the admission policy of that name.
- apiGroups: [rebalancer.io]
  resources: [podmoves]
  verbs: [create, list, deletecollection, nominate-only]
- apiGroups: [""]
  resources: [pods/status]
  verbs: [patch]
# To say what is missing.
- apiGroups: [admissionregistration.k8s.io]
  resources: [validatingadmissionpolicies, validatingadmissionpolicybindings]
  resourceNames: [rebalancer-steering]
  verbs: [get]
{{- end }}
{{- end }}
