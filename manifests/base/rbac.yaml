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
# To see that those which a pod names are still there. Only their metadata is asked for.
- apiGroups: [""]
  resources: [configmaps]
  verbs: [get]
# To keep copies in other namespaces, and descheduler, from evicting at the same time.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [get, list]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [rebalancer, descheduler]
  verbs: [update]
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
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: rebalancer-state
  namespace: kube-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: rebalancer-state}
subjects:
- {kind: ServiceAccount, name: rebalancer, namespace: kube-system}
