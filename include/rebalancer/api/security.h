#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rebalancer/api/meta.h"

namespace rebalancer::api {

// Of a seccomp or AppArmor profile.
enum class ProfileType : uint8_t { kUnset, kRuntimeDefault, kLocalhost, kUnconfined, kUnknown };

// What Pod Security admission and the kubelet read of a pod's or a container's securityContext.
struct SecurityContext {
  std::optional<bool> run_as_non_root;
  std::optional<int64_t> run_as_user;
  ProfileType seccomp = ProfileType::kUnset;
  ProfileType app_armor = ProfileType::kUnset;
  std::string se_linux_user;
  std::string se_linux_role;
  std::string se_linux_type;
  bool host_process = false;

  // A container's alone.
  bool privileged = false;
  std::optional<bool> allow_privilege_escalation;
  std::string proc_mount;
  std::vector<std::string> added_capabilities;
  std::vector<std::string> dropped_capabilities;

  // A pod's alone.
  std::vector<Named> sysctls;
  std::string supplemental_groups_policy;

  auto operator<=>(const SecurityContext&) const = default;
};

}  // namespace rebalancer::api
