// The field table for every kind but Pod.

#include "field_table.h"

#include <array>

#include "rebalancer/api/protobuf.h"

namespace rebalancer::api {

template <>
Message<NodeImage> MessageFor() {
  using T = NodeImage;
  return {{"names", 1, &T::names}, {"sizeBytes", 2, &T::size_bytes}};
}

template <>
Message<RuntimeHandler> MessageFor() {
  using T = RuntimeHandler;
  return {{"name", 1, &T::name},
          {"features",
           2,
           {{"recursiveReadOnlyMounts", 1, &T::recursive_read_only_mounts},
            {"userNamespaces", 2, &T::user_namespaces}}}};
}

template <>
Message<Node> MessageFor() {
  using T = Node;
  return {
      {"metadata", 1, &T::metadata},
      {"spec", 2, {{"unschedulable", 4, &T::unschedulable}, {"taints", 5, &T::taints}}},
      {"status",
       3,
       {{"allocatable", 2, &T::allocatable},
        {"conditions", 4, &T::conditions},
        {"images", 8, &T::images},
        {"nodeInfo",
         7,
         {{"operatingSystem", 9, &T::operating_system}, {"architecture", 10, &T::architecture}}},
        {"runtimeHandlers", 12, &T::runtime_handlers},
        {"features", 13, {{"supplementalGroupsPolicy", 1, &T::supplemental_groups_policy}}},
        {"declaredFeatures", 14, &T::declared_features}}}};
}

template <>
Message<PodTemplate> MessageFor() {
  using T = PodTemplate;
  return {{"metadata", 1, &T::metadata}, {"spec", 2, &T::spec}};
}

template <>
Message<ReplicaSet> MessageFor() {
  using T = ReplicaSet;
  return {{"metadata", 1, &T::metadata},
          {"spec",
           2,
           {{"replicas", 1, &T::replicas},
            {"minReadySeconds", 4, &T::min_ready_seconds},
            {"selector", 2, &T::selector},
            {"template", 3, &T::pod_template}}}};
}

template <>
Message<ReplicationController> MessageFor() {
  using T = ReplicationController;
  return {{"metadata", 1, &T::metadata},
          {"spec",
           2,
           {{"replicas", 1, &T::replicas},
            {"minReadySeconds", 4, &T::min_ready_seconds},
            {"selector", 2, &T::selector},
            {"template", 3, &T::pod_template}}}};
}

template <>
Message<StatefulSet> MessageFor() {
  using T = StatefulSet;
  return {{"metadata", 1, &T::metadata},
          {"spec",
           2,
           {{"replicas", 1, &T::replicas},
            {"minReadySeconds", 9, &T::min_ready_seconds},
            {"selector", 2, &T::selector},
            {"template", 3, &T::pod_template},
            {"updateStrategy",
             7,
             {{"type", 1, &T::update_strategy},
              {"rollingUpdate", 2, {{"partition", 1, &T::partition}}}}},
            {"ordinals", 11, {{"start", 1, &T::first_ordinal}}}}},
          {"status",
           3,
           {{"observedGeneration", 1, &T::observed_generation},
            {"currentRevision", 6, &T::current_revision},
            {"updateRevision", 7, &T::update_revision}}}};
}

template <>
Message<Deployment> MessageFor() {
  using T = Deployment;
  return {{"metadata", 1, &T::metadata},
          {"spec",
           2,
           {{"replicas", 1, &T::replicas},
            {"strategy",
             4,
             {{"type", 1, &T::strategy}, {"rollingUpdate", 2, {{"maxSurge", 2, &T::max_surge}}}}},
            {"paused", 7, &T::paused}}},
          {"status", 3, {{"observedGeneration", 1, &T::observed_generation}}}};
}

template <>
Message<PodDisruptionBudget> MessageFor() {
  using T = PodDisruptionBudget;
  return {{"metadata", 1, &T::metadata},
          {"spec",
           2,
           {{"selector", 2, &T::selector},
            {"minAvailable", 1, &T::min_available},
            {"maxUnavailable", 3, &T::max_unavailable},
            {"unhealthyPodEvictionPolicy", 4, &T::unhealthy_pod_eviction}}},
          {"status",
           3,
           {{"observedGeneration", 1, &T::observed_generation},
            {"disruptionsAllowed", 3, &T::disruptions_allowed},
            {"desiredHealthy", 5, &T::desired_healthy},
            {"expectedPods", 6, &T::expected_pods}}}};
}

template <>
Message<Service> MessageFor() {
  using T = Service;
  return {{"metadata", 1, &T::metadata}, {"spec", 2, {{"selector", 2, &T::selector}}}};
}

template <>
Message<Namespace> MessageFor() {
  using T = Namespace;
  return {{"metadata", 1, &T::metadata}};
}

template <>
Message<PriorityClass> MessageFor() {
  using T = PriorityClass;
  return {{"metadata", 1, &T::metadata},
          {"value", 2, &T::value},
          {"globalDefault", 3, &T::global_default},
          {"preemptionPolicy", 5, &T::preemption_policy}};
}

template <>
Message<ResourceQuota> MessageFor() {
  using T = ResourceQuota;
  const Message<Requirement> scope = {{"scopeName", 1, &Requirement::key},
                                      {"operator", 2, &Requirement::op},
                                      {"values", 3, &Requirement::values}};
  return {{"metadata", 1, &T::metadata},
          {"spec",
           2,
           {{"scopes", 2, &T::scopes},
            {"scopeSelector", 3, {{"matchExpressions", 1, &T::scope_selector, scope}}}}},
          {"status", 3, {{"hard", 1, &T::hard}, {"used", 2, &T::used}}}};
}

template <>
Message<LimitRangeItem> MessageFor() {
  using T = LimitRangeItem;
  return {{"type", 1, &T::type},
          {"max", 2, &T::max},
          {"min", 3, &T::min},
          {"default", 4, &T::default_limits},
          {"defaultRequest", 5, &T::default_requests},
          {"maxLimitRequestRatio", 6, &T::max_limit_request_ratio}};
}

template <>
Message<LimitRange> MessageFor() {
  using T = LimitRange;
  return {{"metadata", 1, &T::metadata}, {"spec", 2, {{"limits", 1, &T::limits}}}};
}

template <>
Message<ServiceAccount> MessageFor() {
  using T = ServiceAccount;
  return {{"metadata", 1, &T::metadata}};
}

template <>
Message<RuntimeClass> MessageFor() {
  using T = RuntimeClass;
  return {{"metadata", 1, &T::metadata},
          {"handler", 2, &T::handler},
          {"overhead", 3, {{"podFixed", 1, &T::overhead}}},
          {"scheduling",
           4,
           {{"nodeSelector", 1, &T::node_selector}, {"tolerations", 2, &T::tolerations}}}};
}

template <>
Message<HorizontalPodAutoscaler> MessageFor() {
  using T = HorizontalPodAutoscaler;
  return {{"metadata", 1, &T::metadata},
          {"spec",
           2,
           {{"scaleTargetRef", 1, {{"kind", 1, &T::target_kind}, {"name", 2, &T::target_name}}},
            {"minReplicas", 2, &T::min_replicas},
            {"maxReplicas", 3, &T::max_replicas}}}};
}

template <>
Message<PersistentVolumeClaim> MessageFor() {
  using T = PersistentVolumeClaim;
  return {{"metadata", 1, &T::metadata},
          {"spec",
           2,
           {{"accessModes", 1, &T::access_modes},
            {"volumeName", 3, &T::volume_name},
            {"storageClassName", 5, &T::storage_class_name}}},
          {"status", 3, {{"phase", 1, &T::phase}}}};
}

template <>
Message<CsiSource> MessageFor() {
  using T = CsiSource;
  return {{"driver", 1, &T::driver}, {"volumeHandle", 2, &T::volume_handle}};
}

template <>
Message<PersistentVolume> MessageFor() {
  using T = PersistentVolume;
  return {{"metadata", 1, &T::metadata},
          {"spec",
           2,
           {{kInline,
             2,
             {{"csi", 22, &T::csi},
              {"hostPath", 3, &T::host_path},
              {"local", 20, &T::local},
              {"nfs", 5, &T::nfs},
              {"gcePersistentDisk", 1, &T::gce_persistent_disk, Disk("pdName", 1, 4)},
              {"awsElasticBlockStore", 2, &T::aws_elastic_block_store, Disk("volumeID", 1, 4)},
              {"azureDisk", 16, &T::azure_disk, Disk("diskURI", 2, 5)}}},
            {"accessModes", 3, &T::access_modes},
            {"nodeAffinity", 9, {{"required", 1, &T::required_node_affinity}}}}}};
}

template <>
Message<CsiNodeDriver> MessageFor() {
  using T = CsiNodeDriver;
  return {{"name", 1, &T::name}, {"allocatable", 4, {{"count", 1, &T::allocatable_count}}}};
}

template <>
Message<CsiNode> MessageFor() {
  using T = CsiNode;
  return {{"metadata", 1, &T::metadata}, {"spec", 2, {{"drivers", 1, &T::drivers}}}};
}

template <>
Message<VolumeAttachment> MessageFor() {
  using T = VolumeAttachment;
  return {{"metadata", 1, &T::metadata},
          {"spec",
           2,
           {{"attacher", 1, &T::attacher},
            {"nodeName", 3, &T::node_name},
            {"source", 2, {{"persistentVolumeName", 1, &T::persistent_volume_name}}}}}};
}

template <>
Message<ListMeta> MessageFor() {
  using T = ListMeta;
  return {{"resourceVersion", 2, &T::resource_version}, {"continue", 3, &T::continue_token}};
}

template <>
Message<StatusCause> MessageFor() {
  using T = StatusCause;
  return {{"reason", 1, &T::reason}, {"message", 2, &T::message}, {"field", 3, &T::field}};
}

template <>
Message<ServerStatus> MessageFor() {
  using T = ServerStatus;
  return {{"code", 6, &T::code},
          {"reason", 4, &T::reason},
          {"message", 3, &T::message},
          {"details",
           5,
           {{"causes", 4, &T::causes}, {"retryAfterSeconds", 5, &T::retry_after_seconds}}}};
}

// Never sent as protobuf.
template <>
Message<SnapshotInfo> MessageFor() {
  using T = SnapshotInfo;
  return {{"formatVersion", 0, &T::format_version},
          {"clusterName", 0, &T::cluster_name},
          {"time", 0, &T::time},
          {"serverVersion", 0, &T::server_version},
          {"listed", 0, &T::listed},
          {"forbidden", 0, &T::forbidden},
          {"memory", 0, &T::memory},
          {"paused", 0, &T::paused}};
}

namespace {

template <typename Struct>
const Field& RootOf() {
  static const Field root = [] {
    Field field;
    field.SetChildren(MessageFor<Struct>().fields);
    return field;
  }();
  return root;
}

template <typename... Structs>
constexpr auto RootsOf(const std::variant<Structs...>* /*object*/) {
  return std::array{&RootOf<Structs>...};
}

}  // namespace

const Field& TableOf(Kind kind) {
  static constexpr auto kRoots = RootsOf(static_cast<const Object*>(nullptr));
  return kRoots[static_cast<size_t>(kind)]();
}

const Field& SnapshotInfoTable() { return RootOf<SnapshotInfo>(); }
const Field& ListMetaTable() { return RootOf<ListMeta>(); }
const Field& ServerStatusTable() { return RootOf<ServerStatus>(); }

}  // namespace rebalancer::api
