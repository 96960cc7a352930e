#pragma once

#include <array>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "rebalancer/api/origin.h"
#include "rebalancer/base/status.h"
#include "rebalancer/cluster/store.h"
#include "rebalancer/kube/api_client.h"
#include "rebalancer/planner/circumstances.h"
#include "rebalancer/policy/policy.h"

namespace rebalancer::controller {

// A cluster as it was read once, live or from files.
struct Reading {
  std::unique_ptr<cluster::Store> store;
  api::Origin origin;
  std::vector<api::Kind> absent;  // Kinds that a dump holds none of.
};

inline bool IsEssential(api::Kind kind) {
  return kind == api::Kind::kNode || kind == api::Kind::kPod;
}

using ResourceVersions = std::array<std::string, api::kKindCount>;

// Lists every kind that we read. Fails unless nodes and pods can be listed; other kinds that we may
// not list are named in the Origin. After an error, discard what the sink has got.
Result<api::Origin> ListCluster(kube::ApiClient& client, kube::Freshness freshness,
                                const api::ObjectSink& sink, ResourceVersions* versions = nullptr);

Result<Reading> ReadCluster(kube::ApiClient& client, kube::Freshness freshness,
                            ResourceVersions* versions = nullptr);
Result<Reading> ReadSnapshot(std::span<const std::string> paths);

// The time and release of a reading. For a dump that records no time, that is the present.
planner::Circumstances CircumstancesOf(const api::Origin& origin);

}  // namespace rebalancer::controller
