apiVersion: batch/v1
kind: CronJob
metadata:
  name: rebalancer
  namespace: kube-system
  labels:
    app.kubernetes.io/name: rebalancer
spec:
  schedule: "*/10 * * * *"
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 300
  jobTemplate:
    spec:
      # The next run is the retry. A pod that never starts must not block it.
      backoffLimit: 0
      activeDeadlineSeconds: 1200
      template:
        metadata:
          labels:
            app.kubernetes.io/name: rebalancer
        spec:
          serviceAccountName: rebalancer
          restartPolicy: Never
          nodeSelector:
            kubernetes.io/os: linux
          securityContext:
            runAsNonRoot: true
            runAsUser: 1000
            runAsGroup: 1000
            seccompProfile: {type: RuntimeDefault}
          containers:
          - name: rebalancer
            image: rebalancer:0.1.0
            command: [/bin/rebalancer]
            args:
            - run
            - --policy-config-file=/policy-dir/policy.yaml
            - --state-namespace=$(POD_NAMESPACE)
            - --v=1
            env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
            ports:
            - {name: https, containerPort: 10258}
            livenessProbe:
              httpGet: {path: /healthz, port: https, scheme: HTTPS}
              periodSeconds: 20
              timeoutSeconds: 5
            resources:
              requests: {cpu: 100m, memory: 256Mi}
              limits: {memory: 256Mi}
            securityContext:
              allowPrivilegeEscalation: false
              readOnlyRootFilesystem: true
              capabilities: {drop: [ALL]}
            volumeMounts:
            - {name: policy, mountPath: /policy-dir, readOnly: true}
          volumes:
          - name: policy
            configMap: {name: rebalancer-policy}
