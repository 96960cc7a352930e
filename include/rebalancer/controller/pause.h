#pragma once

#include <optional>
#include <string>

#include "rebalancer/cluster/store.h"
#include "rebalancer/kube/api_client.h"

// The cluster-wide pause. It is an annotation on the Namespace kube-system, which every install's
// role can read, descheduler's included.
namespace rebalancer::controller {

Status Pause(kube::ApiClient& client);

// Also lifts a `paused` in any ConfigMap rebalancer-state that it finds, or in `state_namespace`.
Status Resume(kube::ApiClient& client, const std::optional<std::string>& state_namespace);

// As the API server has it now.
Result<bool> IsPaused(kube::ApiClient& client);
bool IsPaused(const cluster::Store& store);

}  // namespace rebalancer::controller
