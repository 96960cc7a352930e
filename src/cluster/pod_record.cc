#include "rebalancer/cluster/pod_record.h"

#include <algorithm>
#include <array>
#include <utility>

namespace rebalancer::cluster {
namespace {

bool BearsOnNothing(const api::Volume& volume) {
  return !volume.host_path && !volume.empty_dir && !volume.persistent_volume_claim &&
         !volume.ephemeral && !volume.image && !volume.gce_persistent_disk &&
         !volume.aws_elastic_block_store && !volume.azure_disk && !volume.iscsi && !volume.rbd &&
         volume.csi_driver.empty();
}

std::vector<api::ContainerStatus> StatesOnly(std::vector<api::ContainerStatus> statuses) {
  for (api::ContainerStatus& status : statuses) {
    status = {.waiting = std::move(status.waiting),
              .terminated = std::move(status.terminated),
              .restart_count = status.restart_count};
  }
  return statuses;
}

bool CannotPull(const api::ContainerStatus& status) {
  static constexpr auto kReasons = std::to_array<std::string_view>(
      {"ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName",
       "RegistryUnavailable", "SignatureValidationFailed"});
  return status.waiting && std::ranges::count(kReasons, status.waiting->reason) > 0;
}

void NoteTrouble(const std::vector<api::ContainerStatus>& statuses, const PodSpec& spec,
                 PodHealth& health) {
  for (const api::ContainerStatus& status : statuses) {
    if (status.restart_count == 0 && !status.waiting) continue;
    const auto container = std::ranges::find_if(
        spec.containers, [&](const ContainerRecord& one) { return *one.name == status.name; });
    const bool known = container != spec.containers.end();
    if (known && CannotPull(status))
      health.unpullable_images.push_back((*spec.images)[container - spec.containers.begin()]);
    if (status.restart_count <= 0 || (known && container->role == ContainerRole::kInit)) continue;
    health.restarts += status.restart_count;
    health.last_restart = std::max({health.last_restart, status.running_since.value_or(Time()),
                                    status.last_exit.value_or(Time())});
  }
}

}  // namespace

PodResources ResourcesOf(const PodSpec& spec) {
  api::PodSpec sizes = {.overhead = spec.needs->overhead,
                        .resources = spec.needs->pod_level_resources};
  for (const ContainerRecord& container : spec.containers) {
    (container.role == ContainerRole::kMain ? sizes.containers : sizes.init_containers)
        .push_back({.resources = {*container.requests, *container.limits},
                    .restart_policy = container.role == ContainerRole::kSidecar
                                          ? api::ContainerRestartPolicy::kAlways
                                          : api::ContainerRestartPolicy::kUnset});
  }
  return ResourcesOf(sizes, {});
}

const api::OwnerReference* PodRecord::Owner() const {
  const auto controller = std::ranges::find_if(*owners, &api::OwnerReference::controller);
  if (controller != owners->end()) return &*controller;
  return owners->empty() ? nullptr : &owners->front();
}

bool PodRecord::IsUnschedulable() const {
  return !bound && std::ranges::any_of(health->conditions, [](const api::Condition& condition) {
    return condition.type == "PodScheduled" && condition.status == api::ConditionStatus::kFalse &&
           condition.reason != "SchedulingGated";
  });
}

bool IsSchedulerError(const api::Condition& condition) {
  return condition.type == "PodScheduled" && condition.reason == "SchedulerError";
}

bool PodRecord::FailedToBind() const {
  return !bound && std::ranges::any_of(health->conditions, IsSchedulerError);
}

Time PodRecord::Since(std::string_view type) const {
  const auto& conditions = health->conditions;
  const auto found = std::ranges::find(conditions, type, &api::Condition::type);
  return found == conditions.end() ? Time() : ConditionSince(found - conditions.begin());
}

PodRecord PodRecorder::Record(api::Pod pod) {
  api::ObjectMeta& meta = pod.metadata;
  Shared<PodSpec> spec = RecordSpec(pod.spec, pod.status);
  std::erase_if(pod.spec.volumes, BearsOnNothing);
  pod.spec.volumes.shrink_to_fit();
  const bool bound = !pod.spec.node_name.empty();
  PodRecord record = {
      .name = std::move(meta.name),
      .uid = std::move(meta.uid),
      .identity = identities_.Intern(PodLabels{std::move(meta.ns), std::move(meta.labels)}),
      .annotations = annotations_.Intern(std::move(meta.annotations)),
      .owners = owners_.Intern(std::move(meta.owner_references)),
      .spec = std::move(spec),
      .volumes = volumes_.Intern(std::move(pod.spec.volumes)),
      .node_name = node_names_.Intern(bound ? pod.spec.node_name : pod.status.nominated_node_name),
      .created = meta.creation_timestamp.value_or(Time()),
      .bound = bound,
      .terminating = meta.deletion_timestamp.has_value(),
      .placed_by_creator = meta.node_name_set_by_creator,
      .spec_was_edited = meta.generation > 1,
  };
  RecordStatus(pod.status, record);
  return record;
}

Shared<PodSpec> PodRecorder::RecordSpec(api::PodSpec& spec, const api::PodStatus& status) {
  PodSpec shared = {
      .resources = ResourcesOf(spec, status),
      .needs = needs_.Intern(NeedsOf(spec)),
      .scheduler_name = scheduler_names_.Intern(
          spec.scheduler_name.empty() ? "default-scheduler" : std::move(spec.scheduler_name)),
      .priority = spec.priority.value_or(0),
      .preemption = spec.preemption_policy,
      .stops_at_once = spec.termination_grace_period_seconds == 0,
      .gated = !spec.scheduling_gates.empty(),
      .has_resource_claims = !spec.resource_claims.empty(),
  };
  shared.node_rules = node_rules_.Intern(NodeRules{std::move(spec.node_selector),
                                                   std::move(spec.affinity.node_affinity),
                                                   std::move(spec.tolerations)});
  shared.peer_rules = peer_rules_.Intern(PeerRules{std::move(spec.affinity.pod_affinity),
                                                   std::move(spec.affinity.pod_anti_affinity),
                                                   std::move(spec.topology_spread_constraints)});
  std::vector<std::string> images;
  shared.containers.reserve(spec.init_containers.size() + spec.containers.size());
  const auto add = [&](api::Container& container, ContainerRole role) {
    images.push_back(std::move(container.image));
    shared.containers.push_back(
        {.name = container_names_.Intern(std::move(container.name)),
         .requests = amounts_.Intern(std::move(container.resources.requests)),
         .limits = amounts_.Intern(std::move(container.resources.limits)),
         .role = role,
         .pull_policy = container.pull_policy});
    for (const api::ContainerPort& port : container.ports) {
      if (port.host_port > 0 && role != ContainerRole::kInit)
        shared.host_ports.push_back({.port = port, .of_sidecar = role == ContainerRole::kSidecar});
    }
  };
  for (api::Container& container : spec.init_containers) {
    const bool sidecar = container.restart_policy == api::ContainerRestartPolicy::kAlways;
    add(container, sidecar ? ContainerRole::kSidecar : ContainerRole::kInit);
  }
  for (api::Container& container : spec.containers) add(container, ContainerRole::kMain);
  shared.images = images_.Intern(std::move(images));
  return specs_.Intern(std::move(shared));
}

void PodRecorder::RecordStatus(api::PodStatus& status, PodRecord& record) {
  record.phase = status.phase;
  record.started = status.start_time;
  std::vector<Time::duration> delays;
  delays.reserve(status.conditions.size());
  for (api::Condition& condition : status.conditions) {
    if (condition.type == "Ready") record.ready = condition.status == api::ConditionStatus::kTrue;
    delays.push_back(std::exchange(condition.last_transition_time, {}).value_or(Time()) -
                     record.created);
  }
  record.condition_delays = condition_delays_.Intern(std::move(delays));
  PodHealth health = {.reason = std::move(status.reason),
                      .conditions = std::move(status.conditions)};
  NoteTrouble(status.init_container_statuses, *record.spec, health);
  NoteTrouble(status.container_statuses, *record.spec, health);
  health.containers = StatesOnly(std::move(status.container_statuses));
  health.init_containers = StatesOnly(std::move(status.init_container_statuses));
  health.ephemeral_containers = StatesOnly(std::move(status.ephemeral_container_statuses));
  record.health = healths_.Intern(std::move(health));
}

void PodRecorder::Sweep() {
  // Specs first, since they hold values of the other pools.
  const auto sweep = [](auto&... pools) { (pools.Sweep(), ...); };
  sweep(specs_, identities_, annotations_, owners_, node_rules_, peer_rules_, images_, volumes_,
        scheduler_names_, container_names_, amounts_, needs_, node_names_, healths_,
        condition_delays_);
}

}  // namespace rebalancer::cluster
