apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rebalancer-steering
rules:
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
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: rebalancer-steering
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: rebalancer-steering}
subjects:
- {kind: ServiceAccount, name: rebalancer, namespace: kube-system}
