#include "rebalancer/controller/reading.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <glog/logging.h>

#include "rebalancer/api/snapshot_reader.h"

namespace rebalancer::controller {
namespace {

api::ObjectSink Into(cluster::Store& store) {
  return [&store](api::Object&& object) { store.Put(std::move(object)); };
}

void MarkForbidden(Reading& reading) {
  for (const api::Kind kind : reading.origin.forbidden)
    reading.store->SetCoverage(kind, cluster::Coverage::kForbidden);
}

}  // namespace

Result<Reading> ReadCluster(kube::ApiClient& client, WantedFreshness freshness,
                            ResourceVersions* versions) {
  Reading reading = {std::make_unique<cluster::Store>()};
  ASSIGN_OR_RETURN(reading.origin, ListCluster(client, freshness, Delivery::kFastest,
                                               Into(*reading.store), versions));
  MarkForbidden(reading);
  return reading;
}

Result<Reading> ReadSnapshot(std::span<const std::string> paths) {
  Reading reading = {std::make_unique<cluster::Store>()};
  ASSIGN_OR_RETURN(const api::SnapshotSummary summary,
                   api::ReadSnapshots(paths, Into(*reading.store)));
  reading.origin = summary.origin;
  MarkForbidden(reading);
  for (const api::KindInfo& info : api::AllKinds()) {
    if (summary.Saw(info.kind) ||
        reading.store->coverage(info.kind) == cluster::Coverage::kForbidden)
      continue;
    if (IsEssential(info.kind) && !summary.own_snapshot) {
      return absl::FailedPreconditionError(fmt::format(
          "the snapshot holds no {}; take one with `rebalancer snapshot`", info.resource));
    }
    reading.store->SetCoverage(info.kind, cluster::Coverage::kAbsent);
    if (!summary.own_snapshot) reading.absent.push_back(info.kind);
  }
  return reading;
}

planner::Circumstances CircumstancesOf(const api::Origin& origin) {
  const scheduler::VersionChoice choice = scheduler::ChooseVersion(origin.server_version);
  if (choice.warning) {
    LOG_FIRST_N(WARNING, 1) << *choice.warning;
  }
  return {.now = origin.time.value_or(Now()), .version = choice.version};
}

}  // namespace rebalancer::controller
