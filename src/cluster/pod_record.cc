#include "rebalancer/cluster/pod_record.h"

#include <algorithm>
#include <utility>

namespace rebalancer::cluster {
namespace {

bool BearsOnNothing(const api::Volume& volume) {
  return !volume.host_path && !volume.empty_dir && !volume.persistent_volume_claim &&
         !volume.ephemeral && !volume.image && !volume.gce_persistent_disk &&
         !volume.aws_elastic_block_store && !volume.azure_disk && !volume.iscsi && !volume.rbd;
}

void CollectHostPorts(const api::Container& container, std::vector<HostPort>& ports) {
  const bool sidecar = container.restart_policy == api::ContainerRestartPolicy::kAlways;
  for (const api::ContainerPort& port : container.ports) {
    if (port.host_port > 0) ports.push_back({.port = port, .of_sidecar = sidecar});
  }
}

std::vector<api::ContainerStatus> StatesOnly(std::vector<api::ContainerStatus> statuses) {
  for (api::ContainerStatus& status : statuses) {
    status = {.waiting = std::move(status.waiting),
              .terminated = std::move(status.terminated),
              .restart_count = status.restart_count};
  }
  return statuses;
}

}  // namespace

const api::OwnerReference* PodRecord::Owner() const {
  const auto controller = std::ranges::find_if(*owners, &api::OwnerReference::controller);
  if (controller != owners->end()) return &*controller;
  return owners->empty() ? nullptr : &owners->front();
}

Time PodRecord::ReadySince() const {
  const auto& conditions = health->conditions;
  const auto found = std::ranges::find(conditions, "Ready", &api::Condition::type);
  return found == conditions.end() ? Time() : ConditionSince(found - conditions.begin());
}

PodRecord PodRecorder::Record(api::Pod pod) {
  api::ObjectMeta& meta = pod.metadata;
  std::erase_if(pod.spec.volumes, BearsOnNothing);
  pod.spec.volumes.shrink_to_fit();
  const bool bound = !pod.spec.node_name.empty();
  PodRecord record = {
      .name = std::move(meta.name),
      .uid = std::move(meta.uid),
      .identity = identities_.Intern(PodLabels{std::move(meta.ns), std::move(meta.labels)}),
      .annotations = annotations_.Intern(std::move(meta.annotations)),
      .owners = owners_.Intern(std::move(meta.owner_references)),
      .spec = RecordSpec(pod.spec, pod.status),
      .volumes = volumes_.Intern(std::move(pod.spec.volumes)),
      .node_name = node_names_.Intern(bound ? pod.spec.node_name : pod.status.nominated_node_name),
      .created = meta.creation_timestamp.value_or(Time()),
      .bound = bound,
      .terminating = meta.deletion_timestamp.has_value(),
      .placed_by_creator = meta.node_name_set_by_creator,
  };
  RecordStatus(pod.status, record);
  return record;
}

Shared<PodSpec> PodRecorder::RecordSpec(api::PodSpec& spec, const api::PodStatus& status) {
  PodSpec shared = {
      .resources = ResourcesOf(spec, status),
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
  for (api::Container& container : spec.init_containers) {
    images.push_back(std::move(container.image));
    if (container.restart_policy == api::ContainerRestartPolicy::kAlways) {
      CollectHostPorts(container, shared.host_ports);
    }
  }
  for (api::Container& container : spec.containers) {
    images.push_back(std::move(container.image));
    container.restart_policy = api::ContainerRestartPolicy::kUnset;
    CollectHostPorts(container, shared.host_ports);
  }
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
  record.health = healths_.Intern(PodHealth{
      .reason = std::move(status.reason),
      .conditions = std::move(status.conditions),
      .containers = StatesOnly(std::move(status.container_statuses)),
      .init_containers = StatesOnly(std::move(status.init_container_statuses)),
      .ephemeral_containers = StatesOnly(std::move(status.ephemeral_container_statuses)),
  });
}

void PodRecorder::Sweep() {
  // Specs first, since they hold values of the other pools.
  const auto sweep = [](auto&... pools) { (pools.Sweep(), ...); };
  sweep(specs_, identities_, annotations_, owners_, node_rules_, peer_rules_, images_, volumes_,
        scheduler_names_, node_names_, healths_, condition_delays_);
}

}  // namespace rebalancer::cluster
