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

Result<api::Origin> ListCluster(kube::ApiClient& client, kube::Freshness freshness,
                                const api::ObjectSink& sink, ResourceVersions* versions) {
  api::Origin origin = {.cluster_name = client.access().context};
  ASSIGN_OR_RETURN(origin.server_version, client.ServerVersion());
  // Where the pods come from the cache, nothing is gained by reading the rest from etcd. An error
  // here will come again, from the list.
  if (freshness == kube::Freshness::kCurrentIfSmall &&
      client.RevisionIfLarge(api::Kind::kPod).value_or(std::nullopt)) {
    freshness = kube::Freshness::kCached;
  }
  // Pods come before their owners, claims and budgets, so that none of those is missing for being
  // new.
  for (const api::KindInfo& info : api::AllKinds()) {
    const Result<std::string> version = client.List(info.kind, sink, freshness);
    if (absl::IsPermissionDenied(version.status()) && !IsEssential(info.kind)) {
      origin.forbidden.push_back(info.kind);
      continue;
    }
    RETURN_IF_ERROR(version.status());
    if (versions != nullptr) (*versions)[static_cast<size_t>(info.kind)] = *version;
  }
  origin.time = Now();
  return origin;
}

Result<Reading> ReadCluster(kube::ApiClient& client, kube::Freshness freshness,
                            ResourceVersions* versions) {
  Reading reading = {std::make_unique<cluster::Store>()};
  ASSIGN_OR_RETURN(reading.origin, ListCluster(client, freshness, Into(*reading.store), versions));
  MarkForbidden(reading);
  return reading;
}

Result<Reading> ReadSnapshot(std::span<const std::string> paths) {
  Reading reading = {std::make_unique<cluster::Store>()};
  ASSIGN_OR_RETURN(const api::SnapshotSummary summary,
                   api::ReadSnapshots(paths, Into(*reading.store)));
  reading.origin = summary.origin;
  MarkForbidden(reading);
  if (summary.own_snapshot) return reading;
  for (const api::KindInfo& info : api::AllKinds()) {
    if (summary.Saw(info.kind)) continue;
    if (IsEssential(info.kind)) {
      return absl::FailedPreconditionError(fmt::format(
          "the snapshot holds no {}; take one with `rebalancer snapshot`", info.resource));
    }
    reading.store->SetCoverage(info.kind, cluster::Coverage::kAbsent);
    reading.absent.push_back(info.kind);
  }
  return reading;
}

planner::Circumstances CircumstancesOf(const api::Origin& origin) {
  const scheduler::ReleaseChoice choice = scheduler::ChooseRelease(origin.server_version);
  if (choice.warning) {
    LOG_FIRST_N(WARNING, 1) << *choice.warning;
  }
  return {.now = origin.time.value_or(Now()), .release = choice.release};
}

}  // namespace rebalancer::controller
