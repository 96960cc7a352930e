# For a policy with the metrics provider KubernetesMetrics.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rebalancer-metrics-usage
rules:
- apiGroups: [metrics.k8s.io]
  resources: [nodes, pods]
  verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: rebalancer-metrics-usage
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: rebalancer-metrics-usage}
subjects:
- {kind: ServiceAccount, name: rebalancer, namespace: kube-system}
