#include <fmt/format.h>

#include "generator/text.h"

namespace rebalancer::bench {
namespace {

constexpr int kSidecarImage = 1;

constexpr std::string_view kSpecFields =
    R"({"f:metadata":{"f:annotations":{".":{},"f:prometheus.io/port":{},)"
    R"("f:prometheus.io/scrape":{}},"f:generateName":{},"f:labels":{".":{},"f:app":{},)"
    R"("f:pod-template-hash":{},"f:team":{}},"f:ownerReferences":{}},"f:spec":{"f:containers":)"
    R"({"k:{\"name\":\"app\"}":{".":{},"f:env":{".":{},"k:{\"name\":\"DATABASE_URL\"}":{".":{},)"
    R"("f:name":{},"f:valueFrom":{".":{},"f:secretKeyRef":{}}},"k:{\"name\":\"LOG_LEVEL\"}":)"
    R"({".":{},"f:name":{},"f:value":{}},"k:{\"name\":\"OTEL_ENDPOINT\"}":{".":{},"f:name":{},)"
    R"("f:value":{}}},"f:image":{},"f:imagePullPolicy":{},"f:name":{},"f:ports":{".":{},)"
    R"("k:{\"containerPort\":8080,\"protocol\":\"TCP\"}":{".":{},"f:containerPort":{},)"
    R"("f:protocol":{}}},"f:readinessProbe":{".":{},"f:httpGet":{".":{},"f:path":{},"f:port":{}}},)"
    R"("f:resources":{".":{},"f:limits":{".":{},"f:memory":{}},"f:requests":{".":{},"f:cpu":{},)"
    R"("f:memory":{}}},"f:terminationMessagePath":{},"f:terminationMessagePolicy":{}}},)"
    R"("f:dnsPolicy":{},"f:enableServiceLinks":{},"f:restartPolicy":{},"f:schedulerName":{},)"
    R"("f:securityContext":{},"f:terminationGracePeriodSeconds":{}}})";

constexpr std::string_view kStatusFields =
    R"({"f:status":{"f:conditions":{"k:{\"type\":\"ContainersReady\"}":{".":{},)"
    R"("f:lastTransitionTime":{},"f:status":{},"f:type":{}},"k:{\"type\":\"Initialized\"}":{".":{},)"
    R"("f:lastTransitionTime":{},"f:status":{},"f:type":{}},"k:{\"type\":\"Ready\"}":{".":{},)"
    R"("f:lastTransitionTime":{},"f:status":{},"f:type":{}}},"f:containerStatuses":{},)"
    R"("f:hostIP":{},"f:phase":{},"f:podIP":{},"f:podIPs":{},"f:startTime":{}}})";

constexpr std::string_view kAnnotations =
    R"("annotations":{"prometheus.io/port":"8080","prometheus.io/scrape":"true"})";

constexpr std::string_view kTokenSource =
    R"("projected":{"defaultMode":420,"sources":[{"serviceAccountToken":{"expirationSeconds":3607,)"
    R"("path":"token"}},{"configMap":{"name":"kube-root-ca.crt","items":[{"key":"ca.crt",)"
    R"("path":"ca.crt"}]}},{"downwardAPI":{"items":[{"path":"namespace","fieldRef":)"
    R"({"apiVersion":"v1","fieldPath":"metadata.namespace"}}]}}]})";

struct Container {
  std::string_view name;
  int image;
  int millicores;
  int mebibytes;
};

std::vector<Container> ContainersOf(const Workload& workload, int millicores, int mebibytes) {
  std::vector<Container> containers = {{"app", workload.image, millicores, mebibytes}};
  if (workload.has_sidecar)
    containers.push_back({"proxy", kSidecarImage, kSidecarMillicores, kSidecarMebibytes});
  return containers;
}

std::string Requirements(const Container& container) {
  return fmt::format(
      R"("resources":{{"limits":{{"memory":"{}Mi"}},"requests":{{"cpu":"{}m","memory":"{}Mi"}}}})",
      container.mebibytes * 2, container.millicores, container.mebibytes);
}

std::string ContainerSpec(const Container& container, std::string_view token) {
  constexpr std::string_view kOfTheApp =
      R"("ports":[{"containerPort":8080,"protocol":"TCP"}],"env":[{"name":"LOG_LEVEL",)"
      R"("value":"info"},{"name":"OTEL_ENDPOINT","value":"http://collector.telemetry.svc:4317"},)"
      R"({"name":"DATABASE_URL","valueFrom":{"secretKeyRef":{"name":"database","key":"url"}}}],)"
      R"("readinessProbe":{"httpGet":{"path":"/ready","port":8080,"scheme":"HTTP"},)"
      R"("timeoutSeconds":1,"periodSeconds":10,"successThreshold":1,"failureThreshold":3},)";
  return fmt::format(
      R"({{"name":"{}","image":"{}",{}{},"volumeMounts":[{{"name":"{}","readOnly":true,)"
      R"("mountPath":"/var/run/secrets/kubernetes.io/serviceaccount"}}],)"
      R"("terminationMessagePath":"/dev/termination-log","terminationMessagePolicy":"File",)"
      R"("imagePullPolicy":"IfNotPresent"}})",
      container.name, ImageName(container.image), container.name == "app" ? kOfTheApp : "",
      Requirements(container), token);
}

// Members of a pod's spec, each with its comma.
std::string PlacementRules(const Workload& workload, std::string_view node) {
  if (workload.owner == Owner::kDaemonSet) {
    return fmt::format(
        R"("affinity":{{"nodeAffinity":{{"requiredDuringSchedulingIgnoredDuringExecution":)"
        R"({{"nodeSelectorTerms":[{{"matchFields":[{{"key":"metadata.name","operator":"In",)"
        R"("values":["{}"]}}]}}]}}}}}},)",
        node);
  }
  const std::string own =
      fmt::format(R"("labelSelector":{{"matchLabels":{{"app":"{}"}}}})", workload.name);
  switch (workload.rule) {
    case Rule::kNone:
      return "";
    case Rule::kSoftZoneSpread:
    case Rule::kHardZoneSpread:
      return fmt::format(
          R"("topologySpreadConstraints":[{{"maxSkew":1,)"
          R"("topologyKey":"topology.kubernetes.io/zone","whenUnsatisfiable":"{}",{}}}],)",
          workload.rule == Rule::kHardZoneSpread ? "DoNotSchedule" : "ScheduleAnyway", own);
    case Rule::kPreferApart:
      return fmt::format(
          R"("affinity":{{"podAntiAffinity":{{"preferredDuringSchedulingIgnoredDuringExecution":)"
          R"([{{"weight":100,"podAffinityTerm":{{{},"topologyKey":"kubernetes.io/hostname"}}}}]}}}},)",
          own);
    case Rule::kRequireApart:
      return fmt::format(
          R"("affinity":{{"podAntiAffinity":{{"requiredDuringSchedulingIgnoredDuringExecution":)"
          R"([{{{},"topologyKey":"kubernetes.io/hostname"}}]}}}},)",
          own);
    case Rule::kDedicatedPool:
      return R"("nodeSelector":{"pool":"dedicated"},)";
    case Rule::kPreferLargeNodes:
      return R"("affinity":{"nodeAffinity":{"preferredDuringSchedulingIgnoredDuringExecution":)"
             R"([{"weight":50,"preference":{"matchExpressions":[{"operator":"In",)"
             R"("key":"node.kubernetes.io/instance-type","values":["m.32","m.48"]}]}}]}},)";
  }
  return "";
}

std::string Tolerations(const Workload& workload) {
  if (workload.owner == Owner::kDaemonSet) return R"({"operator":"Exists"})";
  return fmt::format(
      R"({0}{{"key":"node.kubernetes.io/not-ready",{1}}},)"
      R"({{"key":"node.kubernetes.io/unreachable",{1}}})",
      workload.rule == Rule::kDedicatedPool ? R"({"key":"dedicated","operator":"Exists"},)" : "",
      R"("operator":"Exists","effect":"NoExecute","tolerationSeconds":300)");
}

// Without a replica, the template's.
std::string PodSpec(const Workload& workload, const Replica* replica, std::string_view node) {
  const std::string token =
      replica != nullptr ? "kube-api-access-" + UidOf("", replica->name).substr(0, 5) : "token";
  std::vector<std::string> containers;
  for (const Container& container :
       replica != nullptr ? ContainersOf(workload, replica->millicores, replica->mebibytes)
                          : ContainersOf(workload, workload.millicores, workload.mebibytes)) {
    containers.push_back(ContainerSpec(container, token));
  }
  std::string claim;
  std::string admitted;
  if (replica != nullptr) {
    admitted = fmt::format(R"("nodeName":"{}","priority":0,"enableServiceLinks":true,)"
                           R"("preemptionPolicy":"PreemptLowerPriority",)",
                           node);
    if (workload.owner == Owner::kStatefulSet) {
      claim = fmt::format(R"({{"name":"data","persistentVolumeClaim":{{"claimName":"data-{}"}}}},)",
                          replica->name);
    }
  }
  return fmt::format(
      R"("spec":{{"volumes":[{}{{"name":"{}",{}}}],"containers":[{}],"restartPolicy":"Always",)"
      R"("terminationGracePeriodSeconds":30,"dnsPolicy":"ClusterFirst","securityContext":{{}},)"
      R"({}{}"serviceAccountName":"default","schedulerName":"default-scheduler",)"
      R"("tolerations":[{}]}})",
      claim, token, kTokenSource, fmt::join(containers, ","), admitted,
      PlacementRules(workload, node), Tolerations(workload));
}

std::string PodStatus(const Workload& workload, const Replica& replica, int age_minutes) {
  const std::string since = MinutesBefore(age_minutes);
  const int scheduled = replica.name.back() % 2;
  const int sandboxed = scheduled + 1 + replica.node % 13;
  const int ready = sandboxed + (replica.node / 13 + workload.image) % 120;
  std::vector<std::string> conditions;
  for (const auto& [type, seconds] : {std::pair("PodReadyToStartContainers", sandboxed),
                                      {"Initialized", scheduled},
                                      {"Ready", ready},
                                      {"ContainersReady", ready},
                                      {"PodScheduled", scheduled}}) {
    conditions.push_back(fmt::format(
        R"({{"type":"{}","status":"True","lastProbeTime":null,"lastTransitionTime":"{}"}})", type,
        MinutesBefore(age_minutes, seconds)));
  }
  std::vector<std::string> containers;
  for (const Container& container : ContainersOf(workload, replica.millicores, replica.mebibytes)) {
    containers.push_back(fmt::format(
        R"({{"name":"{}","state":{{"running":{{"startedAt":"{}"}}}},"lastState":{{}},"ready":true,)"
        R"("restartCount":0,"image":"{}","imageID":"{}","containerID":"containerd://{}",)"
        R"("started":true,"allocatedResources":{{"cpu":"{}m","memory":"{}Mi"}},{}}})",
        container.name, since, ImageName(container.image), ImageDigest(container.image),
        UidOf(container.name, replica.name), container.millicores, container.mebibytes,
        Requirements(container)));
  }
  return fmt::format(
      R"("status":{{"phase":"Running","conditions":[{0}],"hostIP":"10.0.{1}.{2}",)"
      R"("podIP":"10.1.{1}.{2}","podIPs":[{{"ip":"10.1.{1}.{2}"}}],"startTime":"{3}",)"
      R"("containerStatuses":[{4}],"qosClass":"Burstable"}})",
      fmt::join(conditions, ","), replica.node / 250, replica.node % 250, since,
      fmt::join(containers, ","));
}

std::string CommonLabels(const Workload& workload) {
  return fmt::format(R"("app":"{}","team":"{}")", workload.name, workload.ns);
}

std::string PodLabels(const Layout& layout, const Workload& workload, const Replica& replica) {
  std::string labels = CommonLabels(workload);
  if (workload.owner == Owner::kDeployment) {
    labels += fmt::format(R"(,"pod-template-hash":"{}")", workload.revision);
  } else {
    labels +=
        fmt::format(R"(,"controller-revision-hash":"{}-{}")", workload.name, workload.revision);
  }
  if (workload.owner == Owner::kStatefulSet)
    labels += fmt::format(R"(,"statefulset.kubernetes.io/pod-name":"{}")", replica.name);
  if (layout.recipe.shape == Shape::kUniqueSpecs)
    labels += fmt::format(R"(,"instance":"{}")", replica.name);
  return labels;
}

}  // namespace

std::string TemplateOf(const Workload& workload, std::string_view revision) {
  return fmt::format(R"("template":{{"metadata":{{"labels":{{{}{}}},{}}},{}}})",
                     CommonLabels(workload),
                     revision.empty() ? "" : fmt::format(R"(,"pod-template-hash":"{}")", revision),
                     kAnnotations, PodSpec(workload, nullptr, ""));
}

Manifest PodOf(const Layout& layout, const Workload& workload, const Replica& replica) {
  constexpr const char* kOwnerKinds[] = {"ReplicaSet", "StatefulSet", "DaemonSet"};
  const int age = 100 + (replica.node * 31 + workload.image) % 1'800;
  const std::string since = MinutesBefore(age);
  const std::string metadata =
      fmt::format(R"("generateName":"{0}-","labels":{{{1}}},{2},{3},"managedFields":[)"
                  R"({{"manager":"kube-controller-manager","operation":"Update","apiVersion":"v1",)"
                  R"("time":"{4}","fieldsType":"FieldsV1","fieldsV1":{5}}},{{"manager":"kubelet",)"
                  R"("operation":"Update","apiVersion":"v1","time":"{4}","fieldsType":"FieldsV1",)"
                  R"("fieldsV1":{6},"subresource":"status"}}])",
                  OwnerName(workload), PodLabels(layout, workload, replica), kAnnotations,
                  OwnedBy(kOwnerKinds[static_cast<size_t>(workload.owner)], OwnerName(workload)),
                  since, kSpecFields, kStatusFields);
  return MakeManifest(api::Kind::kPod, workload.ns, replica.name, metadata,
                      PodSpec(workload, &replica, layout.nodes[replica.node].name) + "," +
                          PodStatus(workload, replica, age),
                      age);
}

}  // namespace rebalancer::bench
