#include "pod_security.h"

#include <algorithm>
#include <array>

namespace rebalancer::cluster {
namespace {

using api::ProfileType;
using api::SecurityContext;

bool IsBaselineCapability(const std::string& name) {
  static constexpr auto kAllowed = std::to_array<std::string_view>(
      {"AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD",
       "NET_BIND_SERVICE", "SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT"});
  return std::ranges::count(kAllowed, name) > 0;
}

bool HasCustomSeLinux(const SecurityContext& context) {
  static constexpr auto kTypes = std::to_array<std::string_view>(
      {"", "container_t", "container_init_t", "container_kvm_t", "container_engine_t"});
  return !context.se_linux_user.empty() || !context.se_linux_role.empty() ||
         std::ranges::count(kTypes, context.se_linux_type) == 0;
}

bool UnmasksProc(const SecurityContext& context) {
  return !context.proc_mount.empty() && context.proc_mount != "Default";
}

std::string_view ContextAgainstBaseline(const SecurityContext& context, const api::PodSpec& spec) {
  if (context.privileged) return "a privileged container";
  if (context.host_process) return "hostProcess";
  if (!std::ranges::all_of(context.added_capabilities, IsBaselineCapability))
    return "an added capability";
  if (context.seccomp == ProfileType::kUnconfined) return "an Unconfined seccomp profile";
  if (context.app_armor == ProfileType::kUnconfined) return "an Unconfined AppArmor profile";
  if (HasCustomSeLinux(context)) return "its seLinuxOptions";
  if (UnmasksProc(context) && spec.host_users != false) return "an unmasked procMount";
  if (!std::ranges::all_of(context.sysctls, IsSafeSysctl, &api::Named::name))
    return "an unsafe sysctl";
  return {};
}

std::string_view ContainerAgainstRestricted(const SecurityContext& own, const SecurityContext& pod,
                                            const api::PodSpec& spec) {
  // In a user namespace, root is not the host's.
  if (spec.host_users != false) {
    if (own.run_as_user == 0 || pod.run_as_user == 0) return "runAsUser 0";
    if (pod.run_as_non_root == false ||
        !own.run_as_non_root.value_or(pod.run_as_non_root.value_or(false)))
      return "a container without runAsNonRoot";
  }
  if (UnmasksProc(own)) return "an unmasked procMount";
  if (spec.os == "windows") return {};
  if (own.allow_privilege_escalation != false)
    return "a container without allowPrivilegeEscalation: false";
  if (own.seccomp == ProfileType::kUnset && pod.seccomp == ProfileType::kUnset)
    return "a container without a seccomp profile";
  if (std::ranges::count(own.dropped_capabilities, "ALL") == 0)
    return "a container that does not drop ALL capabilities";
  if (std::ranges::count(own.added_capabilities, "NET_BIND_SERVICE") <
      std::ssize(own.added_capabilities))
    return "an added capability";
  return {};
}

template <typename Check>
std::string_view FirstInContainers(const api::PodSpec& spec, Check check) {
  for (const auto* containers : {&spec.init_containers, &spec.containers}) {
    for (const api::Container& container : *containers) {
      if (const std::string_view found = check(container); !found.empty()) return found;
    }
  }
  return {};
}

}  // namespace

bool IsSafeSysctl(std::string_view name) {
  static constexpr auto kSafe = std::to_array<std::string_view>(
      {"kernel.shm_rmid_forced", "net.ipv4.ip_local_port_range", "net.ipv4.ip_local_reserved_ports",
       "net.ipv4.ip_unprivileged_port_start", "net.ipv4.ping_group_range",
       "net.ipv4.tcp_fin_timeout", "net.ipv4.tcp_keepalive_intvl", "net.ipv4.tcp_keepalive_probes",
       "net.ipv4.tcp_keepalive_time", "net.ipv4.tcp_rmem", "net.ipv4.tcp_syncookies",
       "net.ipv4.tcp_wmem"});
  return std::ranges::count(kSafe, name) > 0;
}

std::string_view AgainstBaseline(const api::PodSpec& spec) {
  if (spec.host_network) return "hostNetwork";
  if (spec.host_pid) return "hostPID";
  if (spec.host_ipc) return "hostIPC";
  for (const api::Volume& volume : spec.volumes) {
    if (volume.host_path) return "a hostPath volume";
  }
  const std::string_view of_pod = spec.security ? ContextAgainstBaseline(*spec.security, spec) : "";
  if (!of_pod.empty()) return of_pod;
  return FirstInContainers(spec, [&](const api::Container& container) -> std::string_view {
    if (!container.ports.empty()) return "a host port";
    return container.security ? ContextAgainstBaseline(*container.security, spec) : "";
  });
}

std::string_view AgainstRestricted(const api::PodSpec& spec) {
  for (const api::Volume& volume : spec.volumes) {
    if (volume.nfs || volume.iscsi || volume.rbd || volume.gce_persistent_disk ||
        volume.aws_elastic_block_store || volume.azure_disk)
      return "a disk or share that is not behind a claim";
  }
  static const SecurityContext kBlank;
  return FirstInContainers(spec, [&](const api::Container& container) -> std::string_view {
    // The API server gives every pod a securityContext, so this one's snapshot left them out.
    if (!spec.security && !container.security) return {};
    return ContainerAgainstRestricted(container.security ? *container.security : kBlank,
                                      spec.security ? *spec.security : kBlank, spec);
  });
}

}  // namespace rebalancer::cluster
