#include "rebalancer/cluster/pod_needs.h"

#include <algorithm>

#include "pod_security.h"

namespace rebalancer::cluster {
namespace {

template <typename Name>
void AddOnce(std::vector<Name>& names, const Name& name) {
  const auto place = std::ranges::lower_bound(names, name);
  if (place == names.end() || *place != name) names.insert(place, name);
}

// `Source` is a ConfigSource or a Volume.
template <typename Source>
void AddConfig(const Source& source, PodNeeds& needs) {
  // Kubernetes puts this one back into every namespace.
  constexpr std::string_view kRootCertificate = "kube-root-ca.crt";
  const api::ConfigReference& reference = source.config_map;
  if (!reference.name.empty() && !reference.is_optional && reference.name != kRootCertificate)
    AddOnce(needs.config_maps, reference.name);
}

void AddNeedsOf(const api::Container& container, PodNeeds& needs) {
  for (const api::ConfigSource& source : container.env) AddConfig(source, needs);
  for (const api::ConfigSource& source : container.env_from) AddConfig(source, needs);
  if (std::ranges::count(container.restart_rules, "RestartAllContainers",
                         &api::RestartRule::action) > 0)
    AddOnce<std::string_view>(needs.declared_features, "RestartAllContainersOnContainerExits");
  for (const api::VolumeMount& mount : container.mounts) {
    if (mount.recursive_read_only == "Enabled") needs.recursive_read_only_mounts = true;
    if (!mount.bind_mount_options.empty())
      AddOnce<std::string_view>(needs.declared_features, "VolumeBindMountOptions");
  }
}

}  // namespace

PodNeeds NeedsOf(const api::PodSpec& spec) {
  PodNeeds needs = {
      .priority_class = spec.priority_class_name,
      .runtime_class = spec.runtime_class_name,
      .service_account = spec.service_account_name,
      .os = spec.os,
      .pod_level_resources = spec.resources,
      .overhead = spec.overhead,
      .has_deadline = spec.active_deadline_seconds.has_value(),
      .in_scheduling_group = spec.scheduling_group || spec.workload_ref,
      .against_baseline = AgainstBaseline(spec),
      .against_restricted = AgainstRestricted(spec),
      .user_namespace = spec.host_users == false,
  };
  if (needs.user_namespace && spec.host_network)
    needs.declared_features.emplace_back("UserNamespacesHostNetworkSupport");
  for (const api::Container& container : spec.init_containers) AddNeedsOf(container, needs);
  for (const api::Container& container : spec.containers) AddNeedsOf(container, needs);
  for (const api::Volume& volume : spec.volumes) {
    AddConfig(volume, needs);
    for (const api::ConfigSource& source : volume.projected) AddConfig(source, needs);
  }
  if (!spec.security) return needs;
  needs.strict_supplemental_groups = spec.security->supplemental_groups_policy == "Strict";
  for (const api::Named& sysctl : spec.security->sysctls) {
    if (!IsSafeSysctl(sysctl.name)) AddOnce(needs.unsafe_sysctls, sysctl.name);
  }
  return needs;
}

}  // namespace rebalancer::cluster
