#pragma once

#include "rebalancer/api/protobuf.h"
#include "rebalancer/kube/http.h"

namespace rebalancer::kube {

// Reads a reply that is not 2xx, whether protobuf, JSON or plain text. `reason` is empty unless the
// body is a Kubernetes Status that gives one.
api::ServerStatus ReadRefusal(const HttpResponse& response);

// Uses the codes that api_client.h lists.
Status RefusalToStatus(const api::ServerStatus& refusal);

}  // namespace rebalancer::kube
