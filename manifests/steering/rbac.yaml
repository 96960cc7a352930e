apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rebalancer-steering
rules:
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
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: rebalancer-steering
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: rebalancer-steering}
subjects:
- {kind: ServiceAccount, name: rebalancer, namespace: kube-system}
