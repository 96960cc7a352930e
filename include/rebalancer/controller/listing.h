#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "rebalancer/api/origin.h"
#include "rebalancer/base/status.h"
#include "rebalancer/kube/api_client.h"

namespace rebalancer::controller {

inline bool IsEssential(api::Kind kind) {
  return kind == api::Kind::kNode || kind == api::Kind::kPod;
}

using ResourceVersions = std::array<std::string, api::kKindCount>;

enum class Delivery : uint8_t {
  kKindByKind,
  kFastest,  // Pods are mixed with the rest. The sink is called by two threads, but one at a time.
};

// Lists every kind that we read. Fails unless nodes and pods can be listed; other kinds that we may
// not list are named in the Origin. After an error, discard what the sink has got.
Result<api::Origin> ListCluster(kube::ApiClient& client, kube::Freshness freshness,
                                Delivery delivery, const api::ObjectSink& sink,
                                ResourceVersions* versions = nullptr);

}  // namespace rebalancer::controller
