# Shared by the chart and by manifests/steering.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- admission.yaml
