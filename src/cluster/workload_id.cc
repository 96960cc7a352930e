#include "rebalancer/cluster/workload_id.h"

#include <vector>

#include <absl/strings/str_split.h>

namespace rebalancer::cluster {

std::optional<std::pair<std::string, api::OwnerReference>> WorkloadId::Owner() const {
  const std::vector<std::string> parts = absl::StrSplit(text_, '/');
  if (parts.size() != 3) return std::nullopt;
  return {{parts[0], {.kind = parts[1], .name = parts[2], .controller = true}}};
}

}  // namespace rebalancer::cluster
