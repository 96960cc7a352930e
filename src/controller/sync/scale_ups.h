#pragma once

#include <optional>
#include <set>
#include <string>

#include "rebalancer/kube/api_client.h"

namespace rebalancer::controller {

// The uids of the pods for which cluster-autoscaler or Karpenter has lately asked for a node, by
// their Events. Unset if we may not list those.
Result<std::optional<std::set<std::string>>> ReadScaleUps(kube::ApiClient& client);

}  // namespace rebalancer::controller
