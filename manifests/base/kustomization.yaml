# What every variant needs. The ConfigMap rebalancer-state is left out on purpose: rebalancer
# writes it, and applying it again would wipe its back-offs.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../read-only
- rbac.yaml
configMapGenerator:
- name: rebalancer-policy
  namespace: kube-system
  files: [policy.yaml]
  options:
    # A running controller reloads the file, and keeps the old policy if the new one is bad.
    disableNameSuffixHash: true
