#pragma once

#include <string>

#include "harness/cluster.h"

namespace rebalancer::e2e {

// Has the API server refuse to create `resource` ("pods" or "pods/eviction") where the CEL
// expression holds, and waits until it does. Deleting the object that is returned ends that.
Json RefuseByPolicy(Cluster& cluster, const std::string& resource, const std::string& where);
// It goes on for about a second after the deletion.
bool IsRefusingByPolicy(Cluster& cluster);

}  // namespace rebalancer::e2e
