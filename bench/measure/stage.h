#pragma once

#include <string>

#include "generator/layout.h"
#include "harness/control_plane.h"

namespace rebalancer::bench {

// With the scheduler.
enum class Controllers : uint8_t { kOff, kRun };

// A real control plane that holds a generated cluster. It is ready once every cache of the API
// server is filled.
class Stage {
 public:
  Stage(const Recipe& recipe, Controllers controllers);

  // Has the API server collect its garbage, and waits while it is busy by itself.
  void AwaitRest();

  const Layout& layout() const { return layout_; }
  e2e::ControlPlane& plane() { return plane_; }
  const e2e::Access& access() const { return access_; }
  const std::string& kubeconfig_flag() const { return kubeconfig_flag_; }

 private:
  const Layout layout_;
  e2e::ControlPlane plane_;
  const e2e::Access access_ = plane_.TokenAccess();
  const std::string kubeconfig_flag_ = "--kubeconfig=" + access_.Kubeconfig();
};

}  // namespace rebalancer::bench
