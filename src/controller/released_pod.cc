#include "released_pod.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "rebalancer/api/annotations.h"
#include "rebalancer/base/json_writer.h"

namespace rebalancer::controller {
namespace {

// `fill` adds to the patch's metadata. The uid makes it fail on another pod of that name.
template <typename Fill>
Status PatchPod(kube::ApiClient& client, const cluster::PodRecord& pod, Fill fill) {
  JsonWriter json;
  fill(json.BeginObject().BeginObject("metadata").Field("uid", pod.uid));
  return client
      .SendJson({.method = kube::Method::kPatch,
                 .path = kube::ResourcePath("v1", "pods", pod.ns(), pod.name),
                 .body = json.End().End().Text(),
                 .content_type = "application/strategic-merge-patch+json",
                 .timeout = std::chrono::seconds(10)})
      .status();
}

}  // namespace

std::optional<ReleasedPod> ReleasedPod::From(const cluster::Shared<cluster::PodRecord>& pod) {
  const std::string* mark = pod->Annotation(api::annotation::kReleased);
  if (mark == nullptr) return std::nullopt;
  // The uid tells the pod from a copy of it, such as `kubectl debug` makes.
  const std::vector<std::string> parts = absl::StrSplit(*mark, '/');
  if (parts.size() != 4 || parts[0] != pod->uid) return std::nullopt;
  ReleasedPod released = {pod, parts[1], parts[2], parts[3]};
  for (const api::OwnerReference& owner : *pod->owners) {
    if (owner.kind == "Deployment" && !owner.controller) released.deployment_uid = owner.uid;
  }
  return released;
}

ReleasedPod ReleasedPod::ToBe(const cluster::Pod& pod) {
  return {pod.record, pod.workload->owner.name, pod.workload->owner.uid,
          *api::Find(pod.record->identity->labels, cluster::kTemplateHashLabel),
          pod.workload->controller->parent->uid};
}

Status Release(kube::ApiClient& client, const cluster::Pod& pod) {
  const cluster::PodRecord& record = *pod.record;
  const api::OwnerReference& deployment = *pod.workload->controller->parent;
  const ReleasedPod released = ReleasedPod::ToBe(pod);
  const std::string mark = fmt::format("{}/{}/{}/{}", record.uid, released.replica_set,
                                       released.replica_set_uid, released.hash);
  return PatchPod(client, record, [&](JsonWriter& json) {
    json.BeginObject("labels").Key(cluster::kTemplateHashLabel).Null().End();
    json.BeginObject("annotations").Field(api::annotation::kReleased, mark).End();
    json.BeginArray("ownerReferences")
        .BeginObject()
        .Field("apiVersion", deployment.api_version)
        .Field("kind", deployment.kind)
        .Field("name", deployment.name)
        .Field("uid", deployment.uid)
        .End()
        .End();
  });
}

Status Restore(kube::ApiClient& client, const ReleasedPod& released) {
  const Status patched = PatchPod(client, *released.pod, [&](JsonWriter& json) {
    json.BeginObject("labels").Field(cluster::kTemplateHashLabel, released.hash).End();
    json.BeginObject("annotations").Key(api::annotation::kReleased).Null().End();
    json.BeginArray("ownerReferences");
    json.BeginObject()
        .Field("apiVersion", "apps/v1")
        .Field("kind", "ReplicaSet")
        .Field("name", released.replica_set)
        .Field("uid", released.replica_set_uid)
        .Field("controller", true)
        .End();
    if (!released.deployment_uid.empty()) {
      json.BeginObject().Field("$patch", "delete").Field("uid", released.deployment_uid).End();
    }
    json.End();
  });
  // A pod that is gone needs no undoing.
  if (absl::IsNotFound(patched)) return absl::OkStatus();
  return WithContext("undoing the release of " + released.pod->FullName(), patched);
}

}  // namespace rebalancer::controller
