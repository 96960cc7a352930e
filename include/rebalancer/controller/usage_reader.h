#pragma once

#include "rebalancer/base/status.h"
#include "rebalancer/kube/api_client.h"
#include "rebalancer/policy/policy.h"
#include "rebalancer/strategies/usage.h"

namespace rebalancer::controller {

// Fetches the measured usage that the policy's strategies ask for, and nothing else.
Result<strategies::Usage> ReadUsage(kube::ApiClient& client, const policy::Policy& policy);

}  // namespace rebalancer::controller
