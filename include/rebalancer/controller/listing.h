#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "rebalancer/api/origin.h"
#include "rebalancer/base/status.h"
#include "rebalancer/kube/api_client.h"

namespace rebalancer::controller {

inline bool IsEssential(api::Kind kind) {
  return kind == api::Kind::kNode || kind == api::Kind::kPod;
}

using ResourceVersions = std::array<std::string, api::kKindCount>;

using WantedFreshness = std::optional<kube::Freshness>;
// For looking, not for evicting: cached, unless the cluster is so small that being current is free.
inline constexpr WantedFreshness kCurrentIfSmall;

enum class Delivery : uint8_t {
  kKindByKind,
  kFastest,  // Pods are mixed with the rest. The sink is called by two threads, but one at a time.
};

// Lists every kind that we read. Fails unless nodes and pods can be listed; other kinds that we may
// not list are named in the Origin. After an error, discard what the sink has got.
Result<api::Origin> ListCluster(kube::ApiClient& client, WantedFreshness freshness,
                                Delivery delivery, const api::ObjectSink& sink,
                                ResourceVersions* versions = nullptr);

}  // namespace rebalancer::controller
