#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rebalancer/api/kind.h"
#include "rebalancer/base/time.h"

namespace rebalancer::api {

// Where and when a set of objects was read. A snapshot records it as its last item.
struct Origin {
  std::string cluster_name;     // The kubeconfig context; may be empty.
  std::optional<Time> time;     // Ages are measured from here. Unset for kubectl's dumps.
  std::string server_version;   // "v1.34.3"; empty when not known.
  std::vector<Kind> forbidden;  // Kinds that we were not allowed to list.

  std::string memory;  // What `run` remembers, as it stores it; empty if nothing.
  bool paused = false;

  bool operator==(const Origin&) const = default;
};

}  // namespace rebalancer::api
