#include <algorithm>

#include <fmt/format.h>

#include "checks.h"
#include "rebalancer/api/annotations.h"

namespace rebalancer::planner {
namespace {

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

}  // namespace

Hold CannotStartFirst(std::string_view why) {
  return {HoldReason::kCannotStartFirst, fmt::format("its replacement cannot start first: {}", why),
          fmt::format("annotate it {}: \"false\" to allow a plain eviction",
                      api::annotation::kStartFirst)};
}

Method MethodFor(const Facts& facts, const cluster::Pod& pod) {
  const cluster::Family* family = pod.workload->family;
  if (!pod.live() || !pod.ready || family == nullptr || family->kind != "Deployment")
    return Method::kEvict;
  const std::string* wish = pod.record->Annotation(api::annotation::kStartFirst);
  const cluster::DeploymentRecord* deployment = pod.workload->Deployment(facts.cluster.store());
  if (wish == nullptr && deployment != nullptr)
    wish = api::Find(deployment->annotations, api::annotation::kStartFirst);
  return (wish != nullptr ? *wish == "true" : facts.settings.start_first) ? Method::kStartFirst
                                                                          : Method::kEvict;
}

std::optional<Hold> CheckStartFirst(const Facts& facts, const cluster::Pod& pod) {
  using enum api::Kind;
  const cluster::Store& store = facts.cluster.store();
  for (const api::Kind kind : {kReplicaSet, kService, kResourceQuota}) {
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
  return CheckSharedVolumes(store, *pod.record);
}

}  // namespace rebalancer::planner
