# For rebalancer.steer; docs/steering.md explains it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../chart/steering
- rbac.yaml
