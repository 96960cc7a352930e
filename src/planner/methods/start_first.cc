// A pod without its pod-template-hash label is let go by its ReplicaSet, which makes another, while
// the old one serves on behind its Services.

#include <algorithm>
#include <limits>

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "methods/methods.h"
#include "rebalancer/api/annotations.h"
#include "rebalancer/base/json_writer.h"
#include "rebalancer/planner/planner.h"

namespace rebalancer::planner {
namespace {

Hold CannotStartFirst(std::string_view why) {
  return {HoldReason::kCannotStartFirst, fmt::format("its replacement cannot start first: {}", why),
          fmt::format("annotate it {}: \"false\" to allow a plain eviction",
                      api::annotation::kStartFirst)};
}

bool ReadsTemplateHash(const api::LabelSelector& selector) {
  return api::Find(selector.match_labels, cluster::kTemplateHashLabel) != nullptr ||
         std::ranges::count(selector.match_expressions, cluster::kTemplateHashLabel,
                            &api::Requirement::key) > 0;
}

std::optional<Hold> CheckSelectors(const cluster::Pod& pod) {
  for (const cluster::PodGroup* group : pod.identity->groups) {
    if (!ReadsTemplateHash(group->query->selector)) continue;
    if (!group->services.empty())
      return CannotStartFirst(
          fmt::format("Service {} selects on pod-template-hash", group->services.front()));
    if (!group->budgets.empty())
      return CannotStartFirst(fmt::format("budget {} selects on pod-template-hash",
                                          group->budgets.front()->object->metadata.name));
  }
  return std::nullopt;
}

std::optional<Hold> CheckSharedVolumes(const cluster::Store& store, const cluster::PodRecord& pod) {
  for (const api::Volume& volume : *pod.volumes) {
    if (!cluster::IsShareable(store, volume, pod))
      return CannotStartFirst(fmt::format("two nodes cannot mount its volume {}", volume.name));
  }
  return std::nullopt;
}

// An autoscaler averages over the released pod too, and would take the surge for the new size.
std::optional<Hold> CheckAutoscalers(const cluster::Store& store,
                                     const cluster::Workload& workload) {
  for (const auto& [key, autoscaler] : InNamespace(store.tables().autoscalers, workload.ns)) {
    if (autoscaler.target_kind == "Deployment" && autoscaler.target_name == workload.family->name &&
        autoscaler.min_replicas != autoscaler.max_replicas) {
      return CannotStartFirst(
          fmt::format("HorizontalPodAutoscaler {} would count both pods, and scale out", key.name));
    }
  }
  return std::nullopt;
}

bool Applies(const Facts& facts, const cluster::Pod& pod) {
  const cluster::Family* family = pod.workload->family;
  if (!pod.live() || !pod.ready || family == nullptr || family->kind != "Deployment") return false;
  const std::string* wish = pod.record->Annotation(api::annotation::kStartFirst);
  const cluster::DeploymentRecord* deployment = pod.workload->Deployment(facts.cluster.store());
  if (wish == nullptr && deployment != nullptr)
    wish = api::Find(deployment->annotations, api::annotation::kStartFirst);
  return wish != nullptr ? *wish == "true" : facts.settings.start_first;
}

std::optional<Hold> Check(const Facts& facts, const cluster::Pod& pod) {
  using enum api::Kind;
  const cluster::Store& store = facts.cluster.store();
  for (const api::Kind kind : {kReplicaSet, kService, kResourceQuota, kHorizontalPodAutoscaler}) {
    if (store.coverage(kind) == cluster::Coverage::kForbidden)
      return MissingPermission(kind, "starting the replacement first");
  }
  const cluster::DeploymentRecord* deployment = pod.workload->Deployment(store);
  if (deployment == nullptr || pod.workload->controller == nullptr)
    return MissingPermission(kDeployment, "starting the replacement first");
  if (deployment->strategy != api::UpdateStrategy::kRollingUpdate)
    return CannotStartFirst("its Deployment uses the Recreate strategy");
  if (deployment->max_surge && deployment->max_surge->value == 0)
    return CannotStartFirst("its Deployment has maxSurge 0");
  const auto& selector = pod.workload->controller->selector;
  if (selector == nullptr || !ReadsTemplateHash(*selector) ||
      api::Find(pod.identity->labels->labels, cluster::kTemplateHashLabel) == nullptr)
    return CannotStartFirst("its ReplicaSet does not select on pod-template-hash");
  if (auto hold = CheckSelectors(pod)) return hold;
  if (auto hold = CheckAutoscalers(store, *pod.workload)) return hold;
  return CheckSharedVolumes(store, *pod.record);
}

// `fill` adds to the patch's metadata. The uid makes it fail on another pod of that name.
template <typename Fill>
PodPatch PatchOf(const cluster::Shared<cluster::PodRecord>& pod, Fill fill) {
  JsonWriter json;
  fill(json.BeginObject().BeginObject("metadata").Field("uid", pod->uid));
  return {pod, json.End().End().Text()};
}

JsonWriter& BeginOwner(JsonWriter& json, const api::OwnerReference& owner) {
  return json.BeginObject()
      .Field("apiVersion", owner.api_version)
      .Field("kind", owner.kind)
      .Field("name", owner.name)
      .Field("uid", owner.uid);
}

// The ReplicaSet has the pod back, and removes the one that it needs least. If the ReplicaSet is
// gone, or goes before it has noticed, the garbage collector removes this one.
PodPatch Restore(const cluster::Shared<cluster::PodRecord>& pod,
                 const api::OwnerReference& replica_set, const std::string& hash,
                 const std::string& deployment_uid) {
  return PatchOf(pod, [&](JsonWriter& json) {
    json.BeginObject("labels").Field(cluster::kTemplateHashLabel, hash).End();
    json.BeginObject("annotations").Key(api::annotation::kReleased).Null().End();
    BeginOwner(json.BeginArray("ownerReferences"), replica_set).Field("controller", true).End();
    if (!deployment_uid.empty())
      json.BeginObject().Field("$patch", "delete").Field("uid", deployment_uid).End();
    json.End();
  });
}

void WriteRequests(const cluster::Pod& pod, Step& step) {
  const api::OwnerReference& replica_set = pod.workload->owner;
  const api::OwnerReference& deployment = *pod.workload->controller->parent;
  const std::string& hash = *api::Find(pod.record->identity->labels, cluster::kTemplateHashLabel);
  const std::string mark =
      fmt::format("{}/{}/{}/{}", pod.record->uid, replica_set.name, replica_set.uid, hash);
  // The Deployment becomes an owner, so that the pod is collected with it.
  const PodPatch release = PatchOf(pod.record, [&](JsonWriter& json) {
    json.BeginObject("labels").Key(cluster::kTemplateHashLabel).Null().End();
    json.BeginObject("annotations").Field(api::annotation::kReleased, mark).End();
    BeginOwner(json.BeginArray("ownerReferences"), deployment).End().End();
  });
  step.begin = {Eviction::kDryRun, release};
  step.undo = Restore(pod.record, replica_set, hash, deployment.uid);
}

std::optional<AbandonedStep> Recognize(const cluster::Shared<cluster::PodRecord>& pod) {
  const std::string* mark = pod->Annotation(api::annotation::kReleased);
  if (mark == nullptr) return std::nullopt;
  // The uid tells the pod from a copy of it, such as `kubectl debug` makes.
  const std::vector<std::string> parts = absl::StrSplit(*mark, '/');
  if (parts.size() != 4 || parts[0] != pod->uid) return std::nullopt;
  const api::OwnerReference replica_set = {
      .api_version = "apps/v1", .kind = "ReplicaSet", .name = parts[1], .uid = parts[2]};
  Step step = {.move = {.workload = {pod->ns(), replica_set.kind, replica_set.name}},
               .owner = replica_set};
  std::string deployment_uid;
  for (const api::OwnerReference& owner : *pod->owners) {
    if (owner.kind != "Deployment" || owner.controller) continue;
    step.owner = owner;
    deployment_uid = owner.uid;
  }
  step.undo = Restore(pod, replica_set, parts[3], deployment_uid);
  const bool handed_back = api::Find(pod->identity->labels, cluster::kTemplateHashLabel) != nullptr;
  return AbandonedStep{std::move(step), !handed_back};
}

}  // namespace

const MoveMethod kStartFirstMethod = {.starts_replacement_first = true,
                                      .applies = Applies,
                                      .check = Check,
                                      .write_requests = WriteRequests,
                                      .recognize = Recognize};

PodPatch RemoveFirstOnScaleIn(const cluster::Shared<cluster::PodRecord>& pod) {
  return PatchOf(pod, [](JsonWriter& json) {
    json.BeginObject("annotations")
        .Field(api::annotation::kDeletionCost, std::to_string(std::numeric_limits<int32_t>::min()))
        .End();
  });
}

}  // namespace rebalancer::planner
