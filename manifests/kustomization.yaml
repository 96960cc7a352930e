# kubectl apply -k manifests; docs/install.md explains the choices.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- cronjob  # Or deployment, or job.
# - start-first
# - steering
# - metrics-usage
images:
- name: rebalancer
  newName: rebalancer  # Where you pushed the image.
