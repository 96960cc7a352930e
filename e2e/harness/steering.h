#pragma once

#include <string>
#include <vector>

#include "harness/control_plane.h"

namespace rebalancer::e2e {

inline constexpr const char* kPodMovesPath = "/apis/rebalancer.io/v1alpha1/podmoves";

// As the harness, with warnings as errors. Throws if it fails.
std::string RunKubectl(ControlPlane& plane, std::vector<std::string> arguments);

// Applies manifests/steering and the other roles, and returns the shipped account's access.
Access InstallSteering(ControlPlane& plane);

// Of the steered moves of a run.
struct SteeredLandings {
  static SteeredLandings Of(const Json& run);

  int moves = 0;
  int as_planned = 0;  // On a node of `to`.
  int on_first_choice = 0;
};

}  // namespace rebalancer::e2e
