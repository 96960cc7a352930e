#include "rebalancer/scheduler/release.h"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>

namespace rebalancer::scheduler {

ReleaseChoice ChooseRelease(std::string_view server_version) {
  if (server_version.empty()) return {};
  constexpr std::string_view kPrefix = "v1.";
  int minor = -1;
  if (server_version.starts_with(kPrefix)) {
    std::from_chars(server_version.begin() + kPrefix.size(), server_version.end(), minor);
  }
  ReleaseChoice choice;
  if (minor >= 0) choice.release.minor = std::clamp(minor, Release::kOldest, Release::kNewest);
  if (minor != choice.release.minor) {
    choice.warning = fmt::format(
        "the server is {}, and we model Kubernetes 1.{} to 1.{}: predicting as 1.{} would",
        server_version, Release::kOldest, Release::kNewest, choice.release.minor);
  }
  return choice;
}

}  // namespace rebalancer::scheduler
