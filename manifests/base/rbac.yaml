apiVersion: v1
kind: ServiceAccount
metadata:
  name: rebalancer
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: rebalancer-read-only
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: rebalancer-read-only}
subjects:
- {kind: ServiceAccount, name: rebalancer, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rebalancer-evict
rules:
- apiGroups: [""]
  resources: [pods/eviction]
  verbs: [create]
- apiGroups: [events.k8s.io]
  resources: [events]
  verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: rebalancer-evict
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: rebalancer-evict}
subjects:
- {kind: ServiceAccount, name: rebalancer, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: rebalancer-state
  namespace: kube-system
rules:
# RBAC cannot limit create to one name.
- apiGroups: [""]
  resources: [configmaps]
  verbs: [create]
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [rebalancer-state]
  verbs: [patch]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [rebalancer]
  verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: rebalancer-state
  namespace: kube-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: rebalancer-state}
subjects:
- {kind: ServiceAccount, name: rebalancer, namespace: kube-system}
