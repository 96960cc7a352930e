# Starting a replacement first takes a label off the old pod. The same right would allow changing
# any pod's image, so it is granted apart.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rebalancer-start-first
rules:
- apiGroups: [""]
  resources: [pods]
  verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: rebalancer-start-first
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: rebalancer-start-first}
subjects:
- {kind: ServiceAccount, name: rebalancer, namespace: kube-system}
