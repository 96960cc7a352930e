#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rebalancer/api/pod.h"
#include "rebalancer/base/time.h"
#include "rebalancer/cluster/demand.h"
#include "rebalancer/cluster/pod_needs.h"
#include "rebalancer/cluster/pool.h"

namespace rebalancer::cluster {

inline constexpr std::string_view kTemplateHashLabel = "pod-template-hash";
inline constexpr std::string_view kRevisionLabel = "controller-revision-hash";

// All that a selector can see of a pod.
struct PodLabels {
  std::string ns;
  api::StringMap labels;

  auto operator<=>(const PodLabels&) const = default;
};

// The rules that depend on nodes alone.
struct NodeRules {
  api::StringMap node_selector;
  api::NodeAffinity affinity;
  std::vector<api::Toleration> tolerations;

  auto operator<=>(const NodeRules&) const = default;
};

// The rules that depend on where other pods are.
struct PeerRules {
  api::PodAffinity affinity;
  api::PodAffinity anti_affinity;
  std::vector<api::TopologySpreadConstraint> spread;

  auto operator<=>(const PeerRules&) const = default;
};

struct HostPort {
  api::ContainerPort port;
  bool of_sidecar = false;

  auto operator<=>(const HostPort&) const = default;
};

enum class ContainerRole : uint8_t { kMain, kSidecar, kInit };

struct ContainerRecord {
  Shared<std::string> name;
  Shared<api::ResourceList> requests;
  Shared<api::ResourceList> limits;
  ContainerRole role = ContainerRole::kMain;
  api::PullPolicy pull_policy = api::PullPolicy::kUnset;

  auto operator<=>(const ContainerRecord&) const = default;
};

// What replicas have in common.
struct PodSpec {
  Shared<NodeRules> node_rules;
  Shared<PeerRules> peer_rules;
  PodResources resources;
  std::vector<ContainerRecord> containers;  // Init containers first.
  Shared<std::vector<std::string>> images;  // One for each of `containers`.
  Shared<PodNeeds> needs;
  std::vector<HostPort> host_ports;
  Shared<std::string> scheduler_name;
  int32_t priority = 0;
  api::PreemptionPolicy preemption = api::PreemptionPolicy::kPreemptLowerPriority;
  bool stops_at_once = false;  // Its grace period is 0.
  bool gated = false;
  bool has_resource_claims = false;

  auto operator<=>(const PodSpec&) const = default;
};

// For a spec whose containers or needs have been edited.
PodResources ResourcesOf(const PodSpec& spec);

// A pod's status without the times that every pod has, so that healthy pods share it.
struct PodHealth {
  std::string reason;
  std::vector<api::Condition> conditions;
  // Only the names and resources are left out.
  std::vector<api::ContainerStatus> containers;
  std::vector<api::ContainerStatus> init_containers;
  std::vector<api::ContainerStatus> ephemeral_containers;
  // Of the containers that are meant to keep running.
  int64_t restarts = 0;
  Time last_restart;
  std::vector<std::string> unpullable_images;

  auto operator<=>(const PodHealth&) const = default;
};

struct PodRecord {
  std::string name;
  std::string uid;
  Shared<PodLabels> identity;
  Shared<api::StringMap> annotations;
  Shared<std::vector<api::OwnerReference>> owners;
  Shared<PodSpec> spec;
  Shared<std::vector<api::Volume>> volumes;  // Those that bear on placement or protection.
  Shared<std::string> node_name;             // The nominated node while it is not `bound`.
  Shared<PodHealth> health;
  // From `created` to the last change of each of health->conditions. Pods start up much alike.
  Shared<std::vector<Time::duration>> condition_delays;
  Time created;
  std::optional<Time> started;
  api::PodPhase phase = api::PodPhase::kPending;
  bool bound = false;
  bool terminating = false;
  bool ready = false;
  bool placed_by_creator = false;
  bool spec_was_edited = false;

  const std::string& ns() const { return identity->ns; }
  std::string FullName() const { return ns() + "/" + name; }
  bool finished() const {
    return phase == api::PodPhase::kSucceeded || phase == api::PodPhase::kFailed;
  }
  const std::string* Annotation(std::string_view key) const { return api::Find(*annotations, key); }
  // The controlling owner, else the first, else null.
  const api::OwnerReference* Owner() const;
  // Of health->conditions[index]. Unknown: the epoch.
  Time ConditionSince(size_t index) const { return created + (*condition_delays)[index]; }
  // When the condition of that type last changed. Unknown: the epoch.
  Time Since(std::string_view type) const;
  Time ReadySince() const { return Since("Ready"); }
  // The scheduler has tried the pod and found no node.
  bool IsUnschedulable() const;
  // The scheduler's last attempt ended in an error, as it does when its binding is refused.
  bool FailedToBind() const;

  bool operator==(const PodRecord&) const = default;
};

bool IsSchedulerError(const api::Condition& condition);

// Turns pods into records that share all they can.
class PodRecorder {
 public:
  PodRecord Record(api::Pod pod);
  // Takes what it keeps out of `spec`, but for the volumes.
  Shared<PodSpec> RecordSpec(api::PodSpec& spec, const api::PodStatus& status);
  void Sweep();

 private:
  void RecordStatus(api::PodStatus& status, PodRecord& record);

  Pool<PodLabels> identities_;
  Pool<api::StringMap> annotations_;
  Pool<std::vector<api::OwnerReference>> owners_;
  Pool<PodSpec> specs_;
  Pool<NodeRules> node_rules_;
  Pool<PeerRules> peer_rules_;
  Pool<std::vector<std::string>> images_;
  Pool<std::vector<api::Volume>> volumes_;
  Pool<std::string> scheduler_names_;
  Pool<std::string> container_names_;
  Pool<api::ResourceList> amounts_;
  Pool<PodNeeds> needs_;
  Pool<std::string> node_names_;
  Pool<PodHealth> healths_;
  Pool<std::vector<Time::duration>> condition_delays_;
};

}  // namespace rebalancer::cluster
