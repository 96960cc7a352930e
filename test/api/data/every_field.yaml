# Between them, these objects set every field of the field table that a client can set, and a real
# API server of 1.34 accepts them in this order, with privileged pods and the feature gates
# ContainerRestartRules and ImageVolume on; fields of later releases are missing. It ignores most
# statuses on create: patch each one into the status subresource.
# Deleting the pod `every-field` then gives it a deletionTimestamp.
apiVersion: v1
kind: Namespace
metadata: {name: fields, labels: {team: shop}}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: fields}
value: -7
globalDefault: true
preemptionPolicy: Never
---
apiVersion: v1
kind: Node
metadata: {name: fields, labels: {zone: a, cores: "8"}}
spec:
  unschedulable: true
  taints: [{key: gpu, value: a100, effect: PreferNoSchedule}]
status:
  allocatable: {cpu: 7910m, memory: 30Gi, pods: 110}
  conditions:
  - {type: Ready, status: "True", reason: KubeletReady, lastTransitionTime: "2026-03-01T12:00:00Z"}
  images: [{names: ["example.com/web:1", "example.com/web:stable"], sizeBytes: 5000000000}]
  nodeInfo: {operatingSystem: linux, architecture: arm64}
  runtimeHandlers: [{name: sandbox, features: {recursiveReadOnlyMounts: true, userNamespaces: true}}]
  features: {supplementalGroupsPolicy: true}
---
apiVersion: v1
kind: Pod
metadata:
  name: every-field
  namespace: fields
  labels: {app: web, empty: ""}
  annotations: {karpenter.sh/do-not-disrupt: "true", example.com/note: secret-note}
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: owner-1, controller: true}]
spec:
  nodeName: fields
  schedulerName: packer
  nodeSelector: {zone: a}
  priorityClassName: fields
  terminationGracePeriodSeconds: 45
  serviceAccountName: fields
  os: {name: linux}
  activeDeadlineSeconds: 600
  hostPID: true
  hostIPC: true
  hostUsers: true
  securityContext:
    runAsNonRoot: true
    runAsUser: 1000
    seccompProfile: {type: RuntimeDefault}
    appArmorProfile: {type: Unconfined}
    seLinuxOptions: {user: u, role: r, type: t}
    supplementalGroupsPolicy: Strict
    sysctls: [{name: net.core.somaxconn, value: "1024"}]
  resources: {requests: {cpu: 2, memory: 2Gi}, limits: {cpu: 4, memory: 4Gi}}
  resourceClaims: [{name: gpu, resourceClaimName: gpu-1}]
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
        - matchExpressions: [{key: cores, operator: Gt, values: ["4"]}]
          matchFields: [{key: metadata.name, operator: NotIn, values: [other]}]
      preferredDuringSchedulingIgnoredDuringExecution:
      - {weight: 11, preference: {matchExpressions: [{key: spot, operator: DoesNotExist}]}}
    podAffinity: &near
      requiredDuringSchedulingIgnoredDuringExecution:
      - &term
        labelSelector:
          matchLabels: {app: cache}
          matchExpressions: [{key: tier, operator: In, values: [a, b]}]
        namespaces: [fields, other]
        namespaceSelector: {matchLabels: {team: shop}}
        topologyKey: zone
      preferredDuringSchedulingIgnoredDuringExecution:
      - {weight: 12, podAffinityTerm: {<<: *term, topologyKey: rack, namespaceSelector: {}}}
    podAntiAffinity: *near
  tolerations: [{key: gpu, value: a100, effect: NoSchedule}, {operator: Exists}]
  topologySpreadConstraints:
  - maxSkew: 2
    topologyKey: zone
    whenUnsatisfiable: DoNotSchedule
    labelSelector: {matchLabels: {empty: ""}}
    minDomains: 3
    nodeAffinityPolicy: Ignore
    nodeTaintsPolicy: Honor
    matchLabelKeys: [app]
  - {maxSkew: 1, topologyKey: rack, whenUnsatisfiable: ScheduleAnyway}
  initContainers: [{name: proxy, image: "example.com/proxy:1", restartPolicy: Always}]
  containers:
  - name: web
    image: example.com/web:1
    command: [secret-command]
    imagePullPolicy: Never
    env:
    - {name: TOKEN, value: secret-value}
    - {name: A, valueFrom: {configMapKeyRef: {name: secret-a, key: k, optional: true}}}
    - {name: B, valueFrom: {secretKeyRef: {name: secret-b, key: k, optional: true}}}
    envFrom: [{configMapRef: {name: secret-c, optional: true}}, {secretRef: {name: secret-d, optional: true}}]
    securityContext:
      privileged: true
      allowPrivilegeEscalation: true
      runAsNonRoot: false
      runAsUser: 0
      procMount: Default
      capabilities: {add: [NET_ADMIN], drop: [ALL]}
      seccompProfile: {type: Unconfined}
      appArmorProfile: {type: RuntimeDefault}
      seLinuxOptions: {user: cu, role: cr, type: ct}
    ports: [{containerPort: 80}, {containerPort: 53, hostPort: 5353, protocol: UDP, hostIP: 10.0.0.1}]
    resources: {requests: {cpu: 0.25, memory: 1.5Gi}, limits: {cpu: 1}}
    volumeMounts: [{name: image, mountPath: /image}, {name: host, mountPath: /host, readOnly: true, recursiveReadOnly: Enabled}]
  volumes:
  - {name: config, configMap: {name: secret-config, optional: true}}
  - {name: host, hostPath: {path: /secret-path}}
  - {name: scratch, emptyDir: {medium: Memory}}
  - {name: claim, persistentVolumeClaim: {claimName: data, readOnly: true}}
  - name: temporary
    ephemeral:
      volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  - {name: image, image: {reference: "example.com/data:1"}}
  - {name: gce, gcePersistentDisk: {pdName: gce-1, readOnly: true}}
  - {name: aws, awsElasticBlockStore: {volumeID: aws-1, readOnly: true}}
  - {name: azure, azureDisk: {diskName: a, diskURI: "https://example.com/a.vhd", readOnly: true}}
  - {name: iscsi, iscsi: {targetPortal: 10.0.0.2, iqn: "iqn.2026-01.com.example:a", lun: 1, readOnly: true}}
  - {name: rbd, rbd: {monitors: [10.0.0.3], image: disk, pool: fast, readOnly: true}}
  - {name: nfs, nfs: {server: secret-server, path: /}}
  - {name: inline, csi: {driver: keys.example.com}}
  - {name: keys, secret: {secretName: secret-e, optional: true}}
  - name: projected
    projected:
      sources: [{configMap: {name: secret-f, optional: true}}, {secret: {name: secret-g, optional: true}}]
status:
  phase: Running
  reason: Started
  startTime: "2026-03-01T12:00:01Z"
  conditions: [{type: Ready, status: "False", reason: Slow, lastTransitionTime: "2026-03-01T12:00:02Z"}]
  containerStatuses:
  - name: web
    state: {waiting: {reason: CrashLoopBackOff}}
    lastState: {terminated: {exitCode: 1, finishedAt: "2026-03-01T12:00:03Z"}}
    restartCount: 6
    allocatedResources: {cpu: 300m}
    resources: {requests: {cpu: 200m}, limits: {cpu: 900m}}
  initContainerStatuses: [{name: proxy, state: {terminated: {exitCode: 137, reason: OOMKilled}}}]
  ephemeralContainerStatuses: [{name: debug, restartCount: 1, state: {running: {startedAt: "2026-03-01T12:00:04Z"}}}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: fields, namespace: default}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: scaled}, minReplicas: 2, maxReplicas: 5}
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: fields}
handler: sandbox
overhead: {podFixed: {cpu: 50m}}
scheduling: {nodeSelector: {sandbox: "yes"}, tolerations: [{key: sandbox, operator: Exists}]}
---
apiVersion: v1
kind: Pod
metadata: {name: gated, namespace: fields, labels: {nodeName: not-a-node}}
spec:
  runtimeClassName: fields
  schedulingGates: [{name: example.com/wait}]
  containers: [{name: web, image: web}]
---
apiVersion: v1
kind: Pod
metadata: {name: nominated, namespace: fields}
spec:
  hostNetwork: true
  securityContext: {windowsOptions: {hostProcess: true}}
  containers:
  - name: web
    image: web
    securityContext: {windowsOptions: {hostProcess: true}}
    restartPolicy: Never
    restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [42]}}]
status: {nominatedNodeName: fields}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: web, namespace: fields}
spec:
  replicas: 0
  minReadySeconds: 5
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {nodeName: fields, containers: [{name: web, image: web}]}}
---
apiVersion: v1
kind: ReplicationController
metadata: {name: web, namespace: fields}
spec:
  replicas: 2
  minReadySeconds: 6
  selector: {app: web}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: web}]}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db, namespace: fields}
spec:
  replicas: 3
  minReadySeconds: 7
  ordinals: {start: 4}
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 2}}
  selector: {matchLabels: {app: db}}
  template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: db}]}}
status: {observedGeneration: 1, currentRevision: db-1, updateRevision: db-2}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: manual, namespace: fields}
spec:
  updateStrategy: {type: OnDelete}
  selector: {matchLabels: {app: db}}
  template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: db}]}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: fields}
spec:
  replicas: 4
  paused: true
  strategy: {rollingUpdate: {maxSurge: 30%, maxUnavailable: 1}}
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: web}]}}
status: {observedGeneration: 1}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: recreated, namespace: fields}
spec:
  strategy: {type: Recreate}
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: web}]}}
---
apiVersion: v1
kind: Service
metadata: {name: web, namespace: fields}
spec: {selector: {app: web}, ports: [{port: 80}]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: all, namespace: fields}
spec: {selector: {}, minAvailable: 50%, unhealthyPodEvictionPolicy: AlwaysAllow}
status: {observedGeneration: 1, disruptionsAllowed: 2, currentHealthy: 5, desiredHealthy: 3, expectedPods: 6}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: none, namespace: fields}
spec: {maxUnavailable: 1}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data, namespace: fields}
spec:
  accessModes: [ReadWriteOnce, ReadOnlyMany]
  volumeName: csi
  storageClassName: fast
  resources: {requests: {storage: 1Gi}}
status: {phase: Bound}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: csi}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  csi: {driver: disk.example.com, volumeHandle: disk-1}
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: Exists}]}]}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: gce}
spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, gcePersistentDisk: {pdName: gce-1, readOnly: true}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: aws}
spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, awsElasticBlockStore: {volumeID: aws-1, readOnly: true}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: azure}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  azureDisk: {diskName: a, diskURI: "https://example.com/a.vhd", readOnly: true}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: host}
spec: {accessModes: [ReadWriteMany], capacity: {storage: 1Gi}, hostPath: {path: /secret-path}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: local}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  local: {path: /secret-path}
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: Exists}]}]}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: nfs}
spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, nfs: {server: secret-server, path: /}}
---
apiVersion: storage.k8s.io/v1
kind: CSINode
metadata: {name: fields}
spec: {drivers: [{name: disk.example.com, nodeID: node-1, allocatable: {count: 25}}]}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttachment
metadata: {name: fields}
spec: {attacher: disk.example.com, nodeName: fields, source: {persistentVolumeName: csi}}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: pods, namespace: fields}
spec:
  hard: {pods: 10}
  scopes: [NotTerminating]
  scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [fields]}]}
status: {hard: {pods: 10}, used: {pods: 3}}
---
apiVersion: v1
kind: LimitRange
metadata: {name: sizes, namespace: fields}
spec:
  limits:
  - type: Container
    max: {cpu: 4}
    min: {cpu: 10m}
    default: {cpu: 2}
    defaultRequest: {cpu: 1}
    maxLimitRequestRatio: {cpu: 3}
  - {type: Pod, max: {memory: 1Gi}}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: fields, namespace: fields}
