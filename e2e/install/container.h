#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/control_plane.h"

namespace rebalancer::e2e {

// Stands in for a container engine, which tests do not have. It gives a stored pod the image's
// files, its ConfigMaps, its variables and a token bound to it.
class Container {
 public:
  Container(ControlPlane& plane, Json pod);

  // The pod's own command and arguments, plus a loopback address and a free port.
  Command PodCommand() const;
  // Another command in the same place, like `kubectl exec`.
  Command Exec(const std::vector<std::string>& argv) const;

  // The body of a page on the port that it serves; empty unless the answer is a success.
  std::string Get(const std::string& path) const;
  // Whether the pod's liveness probe would pass.
  bool IsLive() const;

  // Where this path of the container is outside it.
  std::string Outside(const std::string& path) const { return root_ + path; }

 private:
  const Json& spec() const { return pod_.at("spec").at("containers").at(0); }
  void Mount(const std::string& directory, const Json& files) const;

  const Json pod_;
  const std::string root_;
  const int port_ = FreePort();
  std::map<std::string, std::string> environment_;
};

}  // namespace rebalancer::e2e
