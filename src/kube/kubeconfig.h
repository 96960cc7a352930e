#pragma once

#include <string>
#include <vector>

#include "rebalancer/kube/access.h"

namespace rebalancer::kube {

// Merges the files as kubectl does: the first to define a name, or to set current-context, wins.
// NotFound if they name no cluster at all.
Result<Access> ReadKubeconfigs(const std::vector<std::string>& paths, const AccessOptions& options);

}  // namespace rebalancer::kube
