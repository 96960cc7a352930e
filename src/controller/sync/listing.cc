#include "rebalancer/controller/listing.h"

#include <future>
#include <mutex>
#include <utility>
#include <vector>

namespace rebalancer::controller {
namespace {

kube::Freshness FreshnessBySize(kube::ApiClient& client) {
  // A pod takes about six times as long from etcd as from the cache.
  constexpr int64_t kFewPods = 500;
  // An error here will come again, from the list.
  const kube::Extent pods = client.ExtentOf(api::Kind::kPod).value_or(kube::Extent());
  return pods.objects < kFewPods ? kube::Freshness::kFromEtcd : kube::Freshness::kCached;
}

// Pods are read before their owners, claims and budgets, so that none of those is missing for being
// new.
struct Lister {
  Status List(kube::ApiClient& client, api::Kind kind, const api::ObjectSink& sink) {
    Result<std::string> version = client.List(kind, sink, freshness);
    if (absl::IsPermissionDenied(version.status()) && !IsEssential(kind)) {
      forbidden.push_back(kind);
      return absl::OkStatus();
    }
    ASSIGN_OR_RETURN(versions[static_cast<size_t>(kind)], std::move(version));
    return absl::OkStatus();
  }

  Status ListKindByKind(kube::ApiClient& client, const api::ObjectSink& sink) {
    for (const api::KindInfo& info : api::AllKinds())
      RETURN_IF_ERROR(List(client, info.kind, sink));
    return absl::OkStatus();
  }

  Status ListAllButPods(kube::ApiClient& client, const api::ObjectSink& sink) {
    for (const api::KindInfo& info : api::AllKinds()) {
      if (info.kind != api::Kind::kPod) RETURN_IF_ERROR(List(client, info.kind, sink));
    }
    return absl::OkStatus();
  }

  // Pods take most of the time, so the rest come beside them on a second connection.
  Status ListSideBySide(kube::ApiClient& client, const api::ObjectSink& sink) {
    std::mutex mutex;
    const api::ObjectSink deliver = [&](api::Object&& object) {
      const std::lock_guard lock(mutex);
      sink(std::move(object));
    };
    kube::ApiClient second = client.Twin();
    std::future<Status> rest;
    const auto begin_the_rest = [&] {
      if (!rest.valid())
        rest = std::async(std::launch::async, [&] { return ListAllButPods(second, deliver); });
    };
    // The first pod shows that the moment of its list is past. Caches keep no such order anyway.
    if (freshness == kube::Freshness::kCached) begin_the_rest();
    Status pods = List(client, api::Kind::kPod, [&](api::Object&& pod) {
      begin_the_rest();
      deliver(std::move(pod));
    });
    if (!pods.ok()) {
      second.Cancel();
      return pods;
    }
    begin_the_rest();
    return rest.get();
  }

  kube::Freshness freshness;
  ResourceVersions versions;
  std::vector<api::Kind> forbidden;
};

}  // namespace

Result<api::Origin> ListCluster(kube::ApiClient& client, WantedFreshness freshness,
                                Delivery delivery, const api::ObjectSink& sink,
                                ResourceVersions* versions) {
  api::Origin origin = {.cluster_name = client.access().context};
  ASSIGN_OR_RETURN(origin.server_version, client.ServerVersion());
  Lister lister = {freshness ? *freshness : FreshnessBySize(client)};
  RETURN_IF_ERROR(delivery == Delivery::kFastest ? lister.ListSideBySide(client, sink)
                                                 : lister.ListKindByKind(client, sink));
  if (versions != nullptr) *versions = std::move(lister.versions);
  origin.forbidden = std::move(lister.forbidden);
  origin.time = Now();
  return origin;
}

}  // namespace rebalancer::controller
