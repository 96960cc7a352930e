// The field table for pods and their parts.

#include "field_table.h"

namespace rebalancer::api {
namespace {

constexpr std::string_view kRequired = "requiredDuringSchedulingIgnoredDuringExecution";
constexpr std::string_view kPreferred = "preferredDuringSchedulingIgnoredDuringExecution";

}  // namespace

template <>
Message<OwnerReference> MessageFor() {
  using T = OwnerReference;
  return {{"apiVersion", 5, &T::api_version},
          {"kind", 1, &T::kind},
          {"name", 3, &T::name},
          {"uid", 4, &T::uid},
          {"controller", 6, &T::controller}};
}

template <>
Message<ObjectMeta> MessageFor() {
  using T = ObjectMeta;
  return {{"name", 1, &T::name},
          {"namespace", 3, &T::ns},
          {"uid", 5, &T::uid},
          {"resourceVersion", 6, &T::resource_version, Quirks{.written = false}},
          {"generation", 7, &T::generation},
          {"creationTimestamp", 8, &T::creation_timestamp},
          {"deletionTimestamp", 9, &T::deletion_timestamp},
          {"labels", 11, &T::labels},
          {"annotations", 12, &T::annotations, Quirks{.shape = Shape::kAnnotations}},
          {"ownerReferences", 13, &T::owner_references}};
}

// Pods and nodes number these alike; other kinds do not.
template <>
Message<Condition> MessageFor() {
  using T = Condition;
  return {{"type", 1, &T::type},
          {"status", 2, &T::status},
          {"reason", 5, &T::reason},
          {"lastTransitionTime", 4, &T::last_transition_time}};
}

template <>
Message<Requirement> MessageFor() {
  using T = Requirement;
  return {{"key", 1, &T::key}, {"operator", 2, &T::op}, {"values", 3, &T::values}};
}

template <>
Message<LabelSelector> MessageFor() {
  using T = LabelSelector;
  return {{"matchLabels", 1, &T::match_labels}, {"matchExpressions", 2, &T::match_expressions}};
}

template <>
Message<NodeSelectorTerm> MessageFor() {
  using T = NodeSelectorTerm;
  return {{"matchExpressions", 1, &T::match_expressions}, {"matchFields", 2, &T::match_fields}};
}

template <>
Message<NodeSelector> MessageFor() {
  using T = NodeSelector;
  return {{"nodeSelectorTerms", 1, &T::terms}};
}

template <>
Message<Taint> MessageFor() {
  using T = Taint;
  return {{"key", 1, &T::key}, {"value", 2, &T::value}, {"effect", 3, &T::effect}};
}

template <>
Message<Toleration> MessageFor() {
  using T = Toleration;
  return {{"key", 1, &T::key},
          {"operator", 2, &T::op},
          {"value", 3, &T::value},
          {"effect", 4, &T::effect}};
}

template <>
Message<PreferredNodeTerm> MessageFor() {
  using T = PreferredNodeTerm;
  return {{"weight", 1, &T::weight}, {"preference", 2, &T::preference}};
}

template <>
Message<NodeAffinity> MessageFor() {
  using T = NodeAffinity;
  return {{kRequired, 1, &T::required}, {kPreferred, 2, &T::preferred}};
}

template <>
Message<PodAffinityTerm> MessageFor() {
  using T = PodAffinityTerm;
  return {{"labelSelector", 1, &T::label_selector},
          {"namespaces", 2, &T::namespaces},
          {"topologyKey", 3, &T::topology_key},
          {"namespaceSelector", 4, &T::namespace_selector}};
}

template <>
Message<WeightedPodAffinityTerm> MessageFor() {
  using T = WeightedPodAffinityTerm;
  return {{"weight", 1, &T::weight}, {"podAffinityTerm", 2, &T::term}};
}

template <>
Message<PodAffinity> MessageFor() {
  using T = PodAffinity;
  return {{kRequired, 1, &T::required}, {kPreferred, 2, &T::preferred}};
}

template <>
Message<Affinity> MessageFor() {
  using T = Affinity;
  return {{"nodeAffinity", 1, &T::node_affinity},
          {"podAffinity", 2, &T::pod_affinity},
          {"podAntiAffinity", 3, &T::pod_anti_affinity}};
}

template <>
Message<TopologySpreadConstraint> MessageFor() {
  using T = TopologySpreadConstraint;
  return {{"maxSkew", 1, &T::max_skew},
          {"topologyKey", 2, &T::topology_key},
          {"whenUnsatisfiable", 3, &T::when_unsatisfiable},
          {"labelSelector", 4, &T::label_selector},
          {"minDomains", 5, &T::min_domains},
          {"nodeAffinityPolicy", 6, &T::node_affinity_policy},
          {"nodeTaintsPolicy", 7, &T::node_taints_policy},
          {"matchLabelKeys", 8, &T::match_label_keys}};
}

template <>
Message<Present> MessageFor() {
  return Rows<Present>{};
}

template <>
Message<Named> MessageFor() {
  using T = Named;
  return {{"name", 1, &T::name}};
}

template <>
Message<PodSpec> MessageFor() {
  using T = PodSpec;
  return {{"nodeName", 10, &T::node_name},
          {"schedulerName", 19, &T::scheduler_name},
          {"nodeSelector", 7, &T::node_selector},
          {"affinity", 18, &T::affinity},
          {"tolerations", 22, &T::tolerations},
          {"topologySpreadConstraints", 33, &T::topology_spread_constraints},
          {"containers", 2, &T::containers},
          {"initContainers", 20, &T::init_containers},
          {"volumes", 1, &T::volumes},
          {"overhead", 32, &T::overhead},
          {"resources", 40, &T::resources},
          {"priority", 25, &T::priority},
          {"preemptionPolicy", 31, &T::preemption_policy},
          {"terminationGracePeriodSeconds", 4, &T::termination_grace_period_seconds},
          {"schedulingGates", 38, &T::scheduling_gates},
          {"resourceClaims", 39, &T::resource_claims},
          {"schedulingGroup", 43, &T::scheduling_group},
          {"workloadRef", 42, &T::workload_ref},
          {"priorityClassName", 24, &T::priority_class_name},
          {"runtimeClassName", 29, &T::runtime_class_name},
          {"serviceAccountName", 8, &T::service_account_name},
          {"os", 36, {{"name", 1, &T::os}}},
          {"activeDeadlineSeconds", 5, &T::active_deadline_seconds},
          {"hostNetwork", 11, &T::host_network},
          {"hostPID", 12, &T::host_pid},
          {"hostIPC", 13, &T::host_ipc},
          {"hostUsers", 37, &T::host_users},
          {"securityContext", 14, &T::security}};
}

template <>
Message<ContainerWaiting> MessageFor() {
  using T = ContainerWaiting;
  return {{"reason", 1, &T::reason}};
}

template <>
Message<ContainerTerminated> MessageFor() {
  using T = ContainerTerminated;
  return {{"exitCode", 1, &T::exit_code}, {"reason", 3, &T::reason}};
}

template <>
Message<ContainerStatus> MessageFor() {
  using T = ContainerStatus;
  return {{"name", 1, &T::name},
          {"state",
           2,
           {{"waiting", 1, &T::waiting},
            {"running", 2, {{"startedAt", 1, &T::running_since}}},
            {"terminated", 3, &T::terminated}}},
          {"lastState", 3, {{"terminated", 3, {{"finishedAt", 6, &T::last_exit}}}}},
          {"restartCount", 5, &T::restart_count},
          {"allocatedResources", 10, &T::allocated_resources},
          {"resources", 11, &T::resources}};
}

template <>
Message<PodStatus> MessageFor() {
  using T = PodStatus;
  return {{"phase", 1, &T::phase},
          {"reason", 4, &T::reason},
          {"conditions", 2, &T::conditions},
          {"startTime", 7, &T::start_time},
          {"nominatedNodeName", 11, &T::nominated_node_name},
          {"containerStatuses", 8, &T::container_statuses},
          {"initContainerStatuses", 10, &T::init_container_statuses},
          {"ephemeralContainerStatuses", 13, &T::ephemeral_container_statuses}};
}

template <>
Message<Pod> MessageFor() {
  using T = Pod;
  Message<ObjectMeta> metadata = MessageFor<ObjectMeta>();
  const Row<ObjectMeta> managed_fields("managedFields", 17, &ObjectMeta::node_name_set_by_creator,
                                       Quirks{.shape = Shape::kOwnsNodeName});
  metadata.fields.push_back(managed_fields.field);
  return {
      {"metadata", 1, &T::metadata, metadata}, {"spec", 2, &T::spec}, {"status", 3, &T::status}};
}

}  // namespace rebalancer::api
