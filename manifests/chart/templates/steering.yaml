{{- if and (.Values.deschedulerPolicy.rebalancer).steer (not .Values.dryRun) }}
{{ .Files.Get "steering/admission.yaml" }}
{{- if .Values.rbac.create }}
{{ include "rebalancer.role" (list . "steering" "") }}
# be-confined is no real verb: it puts its holder under the two admission policies that confine
# these patches to a nomination and to our own taint.
- apiGroups: [rebalancer.io]
  resources: [podmoves]
  verbs: [create, list, deletecollection, be-confined]
- apiGroups: [""]
  resources: [pods/status, nodes]
  verbs: [patch]
# To say what is missing.
- apiGroups: [admissionregistration.k8s.io]
  resources: [validatingadmissionpolicies, validatingadmissionpolicybindings]
  resourceNames: [rebalancer-steering]
  verbs: [get]
{{- end }}
{{- end }}
