#include "rebalancer/scheduler/kubernetes_version.h"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>

namespace rebalancer::scheduler {

VersionChoice ChooseVersion(std::string_view server_version) {
  if (server_version.empty()) return {};
  constexpr std::string_view kPrefix = "v1.";
  int minor = -1;
  if (server_version.starts_with(kPrefix)) {
    std::from_chars(server_version.begin() + kPrefix.size(), server_version.end(), minor);
  }
  VersionChoice choice;
  if (minor >= 0)
    choice.version.minor =
        std::clamp(minor, KubernetesVersion::kOldest, KubernetesVersion::kNewest);
  if (minor != choice.version.minor) {
    choice.warning = fmt::format(
        "the server is {}, and we model Kubernetes 1.{} to 1.{}: predicting as 1.{} would",
        server_version, KubernetesVersion::kOldest, KubernetesVersion::kNewest,
        choice.version.minor);
  }
  return choice;
}

}  // namespace rebalancer::scheduler
