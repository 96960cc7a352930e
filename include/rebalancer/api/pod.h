#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rebalancer/api/meta.h"
#include "rebalancer/api/placement.h"
#include "rebalancer/api/quantity.h"
#include "rebalancer/api/security.h"
#include "rebalancer/api/volume.h"

namespace rebalancer::api {

enum class Protocol : uint8_t { kTcp, kUdp, kSctp, kUnknown };

struct ContainerPort {
  int32_t host_port = 0;
  Protocol protocol = Protocol::kTcp;
  std::string host_ip;

  auto operator<=>(const ContainerPort&) const = default;
};

struct ResourceRequirements {
  ResourceList requests;
  ResourceList limits;  // For the QoS class and for quotas.

  auto operator<=>(const ResourceRequirements&) const = default;
};

// kAlways on an init container makes it a sidecar.
enum class ContainerRestartPolicy : uint8_t { kUnset, kAlways, kUnknown };

enum class PullPolicy : uint8_t { kUnset, kAlways, kIfNotPresent, kNever, kUnknown };

struct RestartRule {
  std::string action;

  auto operator<=>(const RestartRule&) const = default;
};

// Kept only where it asks for something that not every node can do.
struct VolumeMount {
  std::string recursive_read_only;
  std::vector<std::string> bind_mount_options;

  auto operator<=>(const VolumeMount&) const = default;
};

struct Container {
  std::string name;
  std::string image;
  std::vector<ContainerPort> ports;
  ResourceRequirements resources;
  ContainerRestartPolicy restart_policy = ContainerRestartPolicy::kUnset;
  PullPolicy pull_policy = PullPolicy::kUnset;
  std::vector<RestartRule> restart_rules;
  std::vector<VolumeMount> mounts;
  std::optional<SecurityContext> security;
  std::vector<ConfigSource> env;  // Only those that read a ConfigMap.
  std::vector<ConfigSource> env_from;

  auto operator<=>(const Container&) const = default;
};

enum class PreemptionPolicy : uint8_t { kPreemptLowerPriority, kNever, kUnknown };

struct PodSpec {
  std::string node_name;
  std::string scheduler_name;
  StringMap node_selector;
  Affinity affinity;
  std::vector<Toleration> tolerations;
  std::vector<TopologySpreadConstraint> topology_spread_constraints;
  std::vector<Container> containers;
  std::vector<Container> init_containers;
  std::vector<Volume> volumes;
  ResourceList overhead;
  ResourceRequirements resources;
  std::optional<int32_t> priority;
  PreemptionPolicy preemption_policy = PreemptionPolicy::kPreemptLowerPriority;
  std::optional<int64_t> termination_grace_period_seconds;
  std::vector<Named> scheduling_gates;
  std::vector<Named> resource_claims;
  std::optional<Present> scheduling_group;
  std::optional<Present> workload_ref;  // What 1.35 called schedulingGroup.
  std::string priority_class_name;
  std::string runtime_class_name;
  std::string service_account_name;
  std::string os;
  std::optional<int64_t> active_deadline_seconds;
  bool host_network = false;
  bool host_pid = false;
  bool host_ipc = false;
  std::optional<bool> host_users;
  std::optional<SecurityContext> security;

  auto operator<=>(const PodSpec&) const = default;
};

struct ContainerWaiting {
  std::string reason;

  auto operator<=>(const ContainerWaiting&) const = default;
};

struct ContainerTerminated {
  int32_t exit_code = 0;
  std::string reason;

  auto operator<=>(const ContainerTerminated&) const = default;
};

struct ContainerStatus {
  std::string name;
  std::optional<ContainerWaiting> waiting;        // state.waiting
  std::optional<ContainerTerminated> terminated;  // state.terminated
  int32_t restart_count = 0;
  ResourceList allocated_resources;
  std::optional<ResourceRequirements> resources;
  std::optional<Time> running_since;  // state.running.startedAt
  std::optional<Time> last_exit;      // lastState.terminated.finishedAt

  auto operator<=>(const ContainerStatus&) const = default;
};

enum class PodPhase : uint8_t { kPending, kRunning, kSucceeded, kFailed, kUnknown };

struct PodStatus {
  PodPhase phase = PodPhase::kPending;
  std::string reason;
  std::vector<Condition> conditions;
  std::optional<Time> start_time;
  std::string nominated_node_name;
  std::vector<ContainerStatus> container_statuses;
  std::vector<ContainerStatus> init_container_statuses;
  std::vector<ContainerStatus> ephemeral_container_statuses;

  auto operator<=>(const PodStatus&) const = default;
};

struct Pod {
  ObjectMeta metadata;
  PodSpec spec;
  PodStatus status;

  auto operator<=>(const Pod&) const = default;
};

}  // namespace rebalancer::api
