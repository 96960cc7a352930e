#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "rebalancer/api/origin.h"
#include "rebalancer/base/status.h"
#include "rebalancer/cluster/store.h"
#include "rebalancer/controller/listing.h"
#include "rebalancer/planner/circumstances.h"
#include "rebalancer/policy/policy.h"

namespace rebalancer::controller {

// A cluster as it was read once, live or from files.
struct Reading {
  std::unique_ptr<cluster::Store> store;
  api::Origin origin;
  std::vector<api::Kind> absent;  // Kinds that a dump holds none of.
};

Result<Reading> ReadCluster(kube::ApiClient& client, WantedFreshness freshness,
                            ResourceVersions* versions = nullptr);
Result<Reading> ReadSnapshot(std::span<const std::string> paths);

// The time and release of a reading. For a dump that records no time, that is the present.
planner::Circumstances CircumstancesOf(const api::Origin& origin);

}  // namespace rebalancer::controller
