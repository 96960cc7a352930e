# What steering needs in the API server; docs/steering.md explains it.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: podmoves.rebalancer.io
spec:
  group: rebalancer.io
  scope: Namespaced
  names: {kind: PodMove, plural: podmoves, singular: podmove}
  versions:
  - name: v1alpha1
    served: true
    storage: true
    additionalPrinterColumns:
    - {name: Pod, type: string, jsonPath: .spec.podName}
    - {name: Prefix, type: string, jsonPath: .spec.generateName}
    - {name: Node, type: string, jsonPath: ".spec.nodes[0]"}
    - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
    schema:
      openAPIV3Schema:
        description: For its first 15 seconds, keeps a pod from being bound to other nodes.
        type: object
        required: [spec]
        properties:
          spec:
            type: object
            required: [nodes]
            oneOf: [{required: [podName]}, {required: [generateName]}]
            properties:
              podName: {type: string, minLength: 1, maxLength: 253}
              generateName:
                description: Matches the pods whose names have five more characters.
                type: string
                minLength: 1
                maxLength: 58
              nodes:
                type: array
                minItems: 1
                maxItems: 100
                items: {type: string, maxLength: 253}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: rebalancer-steering
spec:
  failurePolicy: Ignore
  paramKind: {apiVersion: rebalancer.io/v1alpha1, kind: PodMove}
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods/binding]}
    - {apiGroups: [rebalancer.io], apiVersions: ["*"], operations: [CREATE], resources: [podmoves]}
  variables:
  # CEL has no clock, but the API server has stamped the request's object with the time.
  - name: inForce
    expression: >-
      has(dyn(object.metadata).managedFields) &&
      timestamp(dyn(object.metadata).managedFields[0].time) <
      timestamp(dyn(params.metadata).creationTimestamp) + duration('15s')
  - name: isReplacement
    expression: >-
      has(params.spec.podName) ? request.name == params.spec.podName :
      request.name.startsWith(params.spec.generateName) &&
      size(request.name) == size(params.spec.generateName) + 5
  validations:
  - expression: >-
      request.resource.resource != 'pods' || !variables.isReplacement || !variables.inForce ||
      dyn(object).target.name in params.spec.nodes
    messageExpression: "'rebalancer is steering this pod to ' + params.spec.nodes[0]"
  # Lets rebalancer prove, without the right to bind pods, that a PodMove is heeded.
  - expression: >-
      request.resource.resource != 'podmoves' || object.metadata.name != params.metadata.name ||
      !variables.inForce
    message: steering is live
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: rebalancer-steering
spec:
  policyName: rebalancer-steering
  validationActions: [Deny]
  paramRef: {selector: {}, parameterNotFoundAction: Allow}
---
# The right to patch pods/status would also allow changing a pod's labels, address or readiness.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: rebalancer-nominate-only
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [pods/status]}
  # Whoever is bound to the steering role, but not kubelets or those who have every verb.
  matchConditions:
  - name: has-the-steering-role
    expression: >-
      !request.userInfo.username.startsWith('system:node:') &&
      authorizer.group('rebalancer.io').resource('podmoves').check('be-confined').allowed() &&
      !authorizer.group('rebalancer.io').resource('podmoves').check('any-other-verb').allowed()
  validations:
  - expression: "!has(oldObject.spec.nodeName)"
    message: rebalancer may nominate only pods that are not bound
  - expression: >-
      [[dyn(object.status), dyn(oldObject.status)], [dyn(oldObject.status), dyn(object.status)]].all(p,
      p[0].all(key, key == 'nominatedNodeName' || (key in p[1] && p[0][key] == p[1][key])))
    message: rebalancer may change only status.nominatedNodeName
  - expression: >-
      [[dyn(object.metadata), dyn(oldObject.metadata)], [dyn(oldObject.metadata), dyn(object.metadata)]].all(p,
      p[0].all(key, key == 'managedFields' || (key in p[1] && p[0][key] == p[1][key])))
    message: rebalancer may change only status.nominatedNodeName
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: rebalancer-nominate-only
spec:
  policyName: rebalancer-nominate-only
  validationActions: [Deny]
---
# The right to patch nodes would also allow cordoning them, or changing their labels.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: rebalancer-own-taint-only
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [nodes]}
  matchConditions:
  - name: has-the-steering-role
    expression: >-
      !request.userInfo.username.startsWith('system:node:') &&
      authorizer.group('rebalancer.io').resource('podmoves').check('be-confined').allowed() &&
      !authorizer.group('rebalancer.io').resource('podmoves').check('any-other-verb').allowed()
  variables:
  - name: othersTaints
    expression: >-
      [dyn(object.spec), dyn(oldObject.spec)].map(spec, !has(spec.taints) ? [] : spec.taints.filter(t,
      t.key != 'status-taint.cluster-autoscaler.kubernetes.io/rebalancer' || t.effect != 'NoSchedule'))
  validations:
  - expression: >-
      variables.othersTaints[0] == variables.othersTaints[1] &&
      [[dyn(object.spec), dyn(oldObject.spec)], [dyn(oldObject.spec), dyn(object.spec)],
      [dyn(object.metadata), dyn(oldObject.metadata)], [dyn(oldObject.metadata), dyn(object.metadata)]].all(p,
      p[0].all(key, key in ['taints', 'managedFields'] || (key in p[1] && p[0][key] == p[1][key])))
    message: rebalancer may change only its own taint
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: rebalancer-own-taint-only
spec:
  policyName: rebalancer-own-taint-only
  validationActions: [Deny]
