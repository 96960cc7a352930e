#pragma once

#include <string_view>

#include "rebalancer/api/pod.h"

// The Pod Security Standards, in their latest version. Each gives the first thing in the spec that
// its level forbids, or nothing.
namespace rebalancer::cluster {

std::string_view AgainstBaseline(const api::PodSpec& spec);
// Only what `restricted` forbids on top of `baseline`.
std::string_view AgainstRestricted(const api::PodSpec& spec);

// A kubelet refuses any other, unless it was started with that one allowed.
bool IsSafeSysctl(std::string_view name);

}  // namespace rebalancer::cluster
