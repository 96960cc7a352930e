#include "generator/objects.h"

#include <set>

#include <fmt/format.h>

#include "generator/text.h"

namespace rebalancer::bench {
namespace {

using api::Kind;

constexpr std::string_view kDriver = "disk.example.com";

// A kubelet reports the images that it has pulled.
std::vector<std::set<int>> ImagesByNode(const Layout& layout) {
  std::vector<std::set<int>> images(layout.nodes.size());
  for (const Workload& workload : layout.workloads) {
    for (const Replica& replica : workload.replicas) images[replica.node].insert(workload.image);
  }
  return images;
}

Manifest NodeOf(const Node& node, const std::set<int>& images) {
  std::vector<std::string> listed;
  listed.reserve(images.size());
  for (const int image : images) {
    listed.push_back(fmt::format(R"({{"names":["{}","{}"],"sizeBytes":{}}})", ImageDigest(image),
                                 ImageName(image), (30 + image * 37 % 400) * 1'000'000));
  }
  const std::string labels = fmt::format(
      R"("labels":{{"kubernetes.io/arch":"amd64","kubernetes.io/hostname":"{}",)"
      R"("kubernetes.io/os":"linux","node.kubernetes.io/instance-type":"m.{}","pool":"{}",)"
      R"("topology.kubernetes.io/region":"eu-west-1","topology.kubernetes.io/zone":"{}"}})",
      node.name, node.cores, node.dedicated ? "dedicated" : "shared", ZoneName(node.zone));
  const std::string room =
      fmt::format(R"({{"cpu":"{}m","ephemeral-storage":"95Gi","memory":"{}Mi","pods":"110"}})",
                  node.cores * 1000 - 110, node.cores * 4096 - 1500);
  const std::string body = fmt::format(
      R"("spec":{{{0}}},"status":{{"capacity":{1},"allocatable":{1},"conditions":[)"
      R"({{"type":"MemoryPressure","status":"False","lastTransitionTime":"{2}"}},)"
      R"({{"type":"DiskPressure","status":"False","lastTransitionTime":"{2}"}},)"
      R"({{"type":"Ready","status":"True","lastTransitionTime":"{2}","reason":"KubeletReady"}}],)"
      R"("images":[{3}]}})",
      node.dedicated ? R"("taints":[{"key":"dedicated","effect":"NoSchedule"}])" : "", room,
      MinutesBefore(node.age_minutes), fmt::join(listed, ","));
  return MakeManifest(Kind::kNode, "", node.name, labels, body, node.age_minutes);
}

std::string SelectorOf(const Workload& workload, std::string_view revision = "") {
  return fmt::format(R"("selector":{{"matchLabels":{{"app":"{}"{}}}}})", workload.name,
                     revision.empty() ? "" : fmt::format(R"(,"pod-template-hash":"{}")", revision));
}

std::string AllReady(size_t replicas) {
  return fmt::format(
      R"("observedGeneration":1,"replicas":{0},"readyReplicas":{0},"availableReplicas":{0})",
      replicas);
}

void ReplicaSetsOf(const Workload& workload, const ManifestSink& sink) {
  if (workload.owner != Owner::kDeployment) return;
  for (int age = 0; age <= workload.old_revisions; ++age) {
    const std::string revision = workload.revision + (age > 0 ? std::to_string(age) : "");
    const size_t replicas = age == 0 ? workload.replicas.size() : 0;
    Workload then = {workload.ns, workload.name, revision, workload.owner, workload.rule};
    then.image = workload.image + age;
    const std::string metadata =
        fmt::format(R"("generation":1,"labels":{{"app":"{}","pod-template-hash":"{}"}},)"
                    R"("annotations":{{"deployment.kubernetes.io/revision":"{}"}},{})",
                    workload.name, revision, 3 - age, OwnedBy("Deployment", workload.name));
    const std::string body =
        fmt::format(R"("spec":{{"replicas":{},{},{}}},"status":{{{}}})", replicas,
                    SelectorOf(workload, revision),
                    TemplateOf(age == 0 ? workload : then, revision), AllReady(replicas));
    sink(MakeManifest(Kind::kReplicaSet, workload.ns, workload.name + "-" + revision, metadata,
                      body, 2'000 + age));
  }
}

void StatefulSetOf(const Workload& workload, const ManifestSink& sink) {
  if (workload.owner != Owner::kStatefulSet) return;
  const std::string body = fmt::format(
      R"("spec":{{"replicas":{0},{1},{2},"serviceName":"{3}","updateStrategy":{{"type":"OnDelete"}},)"
      R"("volumeClaimTemplates":[{{"metadata":)"
      R"({{"name":"data"}},"spec":{{"accessModes":["ReadWriteOnce"]}}}}]}},"status":{{{4},)"
      R"("updatedReplicas":{0},"currentRevision":"{3}-{5}","updateRevision":"{3}-{5}"}})",
      workload.replicas.size(), SelectorOf(workload), TemplateOf(workload, ""), workload.name,
      AllReady(workload.replicas.size()), workload.revision);
  sink(MakeManifest(Kind::kStatefulSet, workload.ns, workload.name, R"("generation":1)", body));
}

void DeploymentOf(const Workload& workload, const ManifestSink& sink) {
  if (workload.owner != Owner::kDeployment) return;
  const std::string body =
      fmt::format(R"("spec":{{"replicas":{0},{1},{2}}},"status":{{{3},"updatedReplicas":{0}}})",
                  workload.replicas.size(), SelectorOf(workload), TemplateOf(workload, ""),
                  AllReady(workload.replicas.size()));
  sink(MakeManifest(Kind::kDeployment, workload.ns, workload.name,
                    R"("generation":1,"annotations":{"deployment.kubernetes.io/revision":"3"})",
                    body));
}

void ServiceOf(const Workload& workload, const ManifestSink& sink) {
  if (!workload.has_service) return;
  sink(MakeManifest(Kind::kService, workload.ns, workload.name, "",
                    fmt::format(R"("spec":{{"selector":{{"app":"{}"}},"clusterIP":"None",)"
                                R"("clusterIPs":["None"],"ports":[{{"port":8080}}]}})",
                                workload.name)));
}

void BudgetOf(const Workload& workload, const ManifestSink& sink) {
  if (workload.budget == Budget::kNone) return;
  const size_t replicas = workload.replicas.size();
  size_t allowed = workload.budget == Budget::kForbids ? 0 : 1;
  if (workload.budget == Budget::kQuarter) allowed = (replicas + 3) / 4;
  const std::string body = fmt::format(
      R"("spec":{{{0},"maxUnavailable":{1}}},"status":{{"observedGeneration":1,)"
      R"("disruptionsAllowed":{2},"currentHealthy":{3},"desiredHealthy":{4},"expectedPods":{3}}})",
      SelectorOf(workload),
      workload.budget == Budget::kQuarter ? R"("25%")" : std::to_string(allowed), allowed, replicas,
      replicas - allowed);
  sink(MakeManifest(Kind::kPodDisruptionBudget, workload.ns, workload.name, R"("generation":1)",
                    body));
}

void ClaimsOf(const Workload& workload, const ManifestSink& sink) {
  if (workload.owner != Owner::kStatefulSet) return;
  for (const Replica& replica : workload.replicas) {
    sink(MakeManifest(
        Kind::kPersistentVolumeClaim, workload.ns, "data-" + replica.name,
        R"("annotations":{"pv.kubernetes.io/bind-completed":"yes"})",
        fmt::format(R"("spec":{{"accessModes":["ReadWriteOnce"],"volumeName":"pv-{}","resources":)"
                    R"({{"requests":{{"storage":"10Gi"}}}}}},"status":{{"phase":"Bound"}})",
                    replica.name)));
  }
}

Manifest VolumeOf(const Workload& workload, const Replica& replica, int zone) {
  return MakeManifest(
      Kind::kPersistentVolume, "", "pv-" + replica.name, "",
      fmt::format(R"("spec":{{"accessModes":["ReadWriteOnce"],"capacity":{{"storage":"10Gi"}},)"
                  R"("csi":{{"driver":"{0}","volumeHandle":"{1}"}},"claimRef":{{"namespace":"{2}",)"
                  R"("name":"data-{1}","uid":"{4}"}},)"
                  R"("nodeAffinity":{{"required":{{"nodeSelectorTerms":[{{)"
                  R"("matchExpressions":[{{"key":"topology.kubernetes.io/zone","operator":"In",)"
                  R"("values":["{3}"]}}]}}]}}}}}},"status":{{"phase":"Bound"}})",
                  kDriver, replica.name, workload.ns, ZoneName(zone),
                  UidOf("PersistentVolumeClaim", "data-" + replica.name)));
}

Manifest CsiNodeOf(const Node& node) {
  return MakeManifest(
      Kind::kCsiNode, "", node.name, "",
      fmt::format(
          R"("spec":{{"drivers":[{{"name":"{}","nodeID":"{}","allocatable":{{"count":25}}}}]}})",
          kDriver, node.name));
}

}  // namespace

void ForEachManifest(const Layout& layout, const ManifestSink& sink) {
  std::set<std::string> namespaces;
  for (const Workload& workload : layout.workloads) namespaces.insert(workload.ns);
  for (const std::string& name : namespaces) {
    sink(MakeManifest(Kind::kNamespace, "", name,
                      fmt::format(R"("labels":{{"kubernetes.io/metadata.name":"{}"}})", name),
                      R"("status":{"phase":"Active"})"));
  }
  const std::vector<std::set<int>> images = ImagesByNode(layout);
  for (size_t i = 0; i < layout.nodes.size(); ++i) sink(NodeOf(layout.nodes[i], images[i]));
  for (const Workload& workload : layout.workloads) {
    for (const Replica& replica : workload.replicas) sink(PodOf(layout, workload, replica));
  }
  for (const auto write :
       {ReplicaSetsOf, StatefulSetOf, DeploymentOf, ServiceOf, BudgetOf, ClaimsOf}) {
    for (const Workload& workload : layout.workloads) write(workload, sink);
  }
  for (const Workload& workload : layout.workloads) {
    if (workload.owner != Owner::kStatefulSet) continue;
    for (const Replica& replica : workload.replicas)
      sink(VolumeOf(workload, replica, layout.nodes[replica.node].zone));
  }
  for (const Node& node : layout.nodes) sink(CsiNodeOf(node));
}

}  // namespace rebalancer::bench
