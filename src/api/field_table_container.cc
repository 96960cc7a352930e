// The field table for a pod's containers, volumes and security contexts.
#include "field_table.h"

namespace rebalancer::api {
namespace {

void DropPortWithoutHostPort(void* holder) {
  auto& ports = *static_cast<std::vector<ContainerPort>*>(holder);
  if (ports.back().host_port == 0) ports.pop_back();
}

template <typename T>
void DropIfBlank(void* holder) {
  auto& values = *static_cast<std::vector<T>*>(holder);
  if (values.back() == T()) values.pop_back();
}

// Names of ConfigMaps stay out of snapshots.
constexpr Quirks kUnwritten = {.written = false};
constexpr Quirks kConfigSources = {.prune = DropIfBlank<ConfigSource>, .written = false};

// For the messages that embed a LocalObjectReference.
Message<ConfigReference> Reference(uint32_t optional_number) {
  using T = ConfigReference;
  return {{kInline, 1, {{"name", 1, &T::name}}}, {"optional", optional_number, &T::is_optional}};
}

Message<ConfigSource> Env() {
  using T = ConfigSource;
  return {{"valueFrom", 3, {{"configMapKeyRef", 3, &T::config_map, Reference(3)}}}};
}

Message<ConfigSource> EnvFrom() {
  using T = ConfigSource;
  return {{"configMapRef", 2, &T::config_map, Reference(2)}};
}

Message<ConfigSource> Projection() {
  using T = ConfigSource;
  return {{"configMap", 3, &T::config_map, Reference(4)}};
}

Message<SecurityContext> ContainerSecurity() {
  using T = SecurityContext;
  return {{"capabilities",
           1,
           {{"add", 1, &T::added_capabilities}, {"drop", 2, &T::dropped_capabilities}}},
          {"privileged", 2, &T::privileged},
          {"seLinuxOptions",
           3,
           {{"user", 1, &T::se_linux_user},
            {"role", 2, &T::se_linux_role},
            {"type", 3, &T::se_linux_type}}},
          {"windowsOptions", 10, {{"hostProcess", 4, &T::host_process}}},
          {"runAsUser", 4, &T::run_as_user},
          {"runAsNonRoot", 5, &T::run_as_non_root},
          {"allowPrivilegeEscalation", 7, &T::allow_privilege_escalation},
          {"procMount", 9, &T::proc_mount},
          {"seccompProfile", 11, {{"type", 1, &T::seccomp}}},
          {"appArmorProfile", 12, {{"type", 1, &T::app_armor}}}};
}

}  // namespace

// A pod's. A container's is numbered differently.
template <>
Message<SecurityContext> MessageFor() {
  using T = SecurityContext;
  return {{"seLinuxOptions",
           1,
           {{"user", 1, &T::se_linux_user},
            {"role", 2, &T::se_linux_role},
            {"type", 3, &T::se_linux_type}}},
          {"windowsOptions", 8, {{"hostProcess", 4, &T::host_process}}},
          {"runAsUser", 2, &T::run_as_user},
          {"runAsNonRoot", 3, &T::run_as_non_root},
          {"supplementalGroupsPolicy", 12, &T::supplemental_groups_policy},
          {"sysctls", 7, &T::sysctls},
          {"seccompProfile", 10, {{"type", 1, &T::seccomp}}},
          {"appArmorProfile", 11, {{"type", 1, &T::app_armor}}}};
}

template <>
Message<RestartRule> MessageFor() {
  using T = RestartRule;
  return {{"action", 1, &T::action}};
}

template <>
Message<VolumeMount> MessageFor() {
  using T = VolumeMount;
  return {{"recursiveReadOnly", 7, &T::recursive_read_only},
          {"bindMountOptions", 8, &T::bind_mount_options}};
}

template <>
Message<EmptyDirSource> MessageFor() {
  using T = EmptyDirSource;
  return {{"medium", 1, &T::medium}};
}

template <>
Message<ClaimSource> MessageFor() {
  using T = ClaimSource;
  return {{"claimName", 1, &T::claim_name}, {"readOnly", 2, &T::read_only}};
}

template <>
Message<ImageSource> MessageFor() {
  using T = ImageSource;
  return {{"reference", 1, &T::reference}};
}

template <>
Message<RbdSource> MessageFor() {
  using T = RbdSource;
  return {{"monitors", 1, &T::monitors},
          {"image", 2, &T::image},
          {"pool", 4, &T::pool},
          {"readOnly", 8, &T::read_only}};
}

template <>
Message<Volume> MessageFor() {
  using T = Volume;
  return {{"name", 1, &T::name},
          {kInline,
           2,
           {{"hostPath", 1, &T::host_path},
            {"emptyDir", 2, &T::empty_dir},
            {"persistentVolumeClaim", 10, &T::persistent_volume_claim},
            {"ephemeral", 29, &T::ephemeral},
            {"image", 30, &T::image},
            {"gcePersistentDisk", 3, &T::gce_persistent_disk, Disk("pdName", 1, 4)},
            {"awsElasticBlockStore", 4, &T::aws_elastic_block_store, Disk("volumeID", 1, 4)},
            {"azureDisk", 22, &T::azure_disk, Disk("diskURI", 2, 5)},
            {"iscsi", 8, &T::iscsi, Disk("iqn", 2, 6)},
            {"rbd", 11, &T::rbd},
            {"nfs", 7, &T::nfs},
            {"csi", 28, {{"driver", 1, &T::csi_driver}}},
            {"configMap", 19, &T::config_map, Reference(4), kUnwritten},
            {"projected", 26, {{"sources", 1, &T::projected, Projection(), kConfigSources}}}}}};
}

template <>
Message<ContainerPort> MessageFor() {
  using T = ContainerPort;
  return {
      {"hostPort", 2, &T::host_port}, {"protocol", 4, &T::protocol}, {"hostIP", 5, &T::host_ip}};
}

template <>
Message<ResourceRequirements> MessageFor() {
  using T = ResourceRequirements;
  return {{"requests", 2, &T::requests}, {"limits", 1, &T::limits}};
}

template <>
Message<Container> MessageFor() {
  using T = Container;
  return {{"name", 1, &T::name},
          {"image", 2, &T::image},
          {"ports", 6, &T::ports, Quirks{.prune = DropPortWithoutHostPort}},
          {"resources", 8, &T::resources},
          {"restartPolicy", 24, &T::restart_policy},
          {"imagePullPolicy", 14, &T::pull_policy},
          {"restartPolicyRules", 25, &T::restart_rules},
          {"volumeMounts", 9, &T::mounts, Quirks{.prune = DropIfBlank<VolumeMount>}},
          {"securityContext", 15, &T::security, ContainerSecurity()},
          {"env", 7, &T::env, Env(), kConfigSources},
          {"envFrom", 19, &T::env_from, EnvFrom(), kConfigSources}};
}

}  // namespace rebalancer::api
