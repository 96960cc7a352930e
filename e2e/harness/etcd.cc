#include "harness/etcd.h"

#include <algorithm>
#include <atomic>
#include <stdexcept>

#include <absl/strings/escaping.h>
#include <fmt/format.h>

#include "harness/api.h"
#include "harness/files.h"

namespace rebalancer::e2e {
namespace {

constexpr size_t kPutsPerTransaction = 100;

std::string FreeHttpUrl() { return fmt::format("http://127.0.0.1:{}", FreePort()); }

Command EtcdCommand(const std::string& url) {
  const std::string peer = FreeHttpUrl();
  return {.argv = {"etcd", "--data-dir=" + ScratchPath("etcd"), "--unsafe-no-fsync",
                   "--listen-client-urls=" + url, "--advertise-client-urls=" + url,
                   "--listen-peer-urls=" + peer, "--initial-advertise-peer-urls=" + peer,
                   "--initial-cluster=default=" + peer, "--quota-backend-bytes=8589934592",
                   // A lone member still waits for one election.
                   "--heartbeat-interval=20", "--election-timeout=100"}};
}

std::string KeyOf(const Json& object) {
  const std::string collection = CollectionPath(object.at("apiVersion"), object.at("kind"));
  std::string prefix = collection.substr(collection.rfind('/') + 1);
  if (prefix == "nodes") prefix = "minions";
  if (prefix == "services") prefix = "services/specs";
  if (prefix == "replicationcontrollers") prefix = "controllers";
  const std::string name_space = Field(object, "/metadata/namespace");
  return fmt::format("/registry/{}/{}{}", prefix, name_space.empty() ? "" : name_space + "/",
                     Field(object, "/metadata/name"));
}

Json PutRequest(Json object) {
  static std::atomic<int64_t> uids = 0;
  Json& metadata = object["metadata"];
  if (PathOf(object).find("/namespaces/default/") != std::string::npos) {
    metadata["namespace"] = "default";
  }
  metadata.emplace("uid", fmt::format("00000000-0000-4000-8000-{:012}", ++uids));
  metadata.emplace("creationTimestamp", FormatTime(Now() - 24h));
  metadata.erase("resourceVersion");
  return {
      {"requestPut",
       {{"key", absl::Base64Escape(KeyOf(object))}, {"value", absl::Base64Escape(object.dump())}}}};
}

}  // namespace

Etcd::Etcd() : url_(FreeHttpUrl()), process_(EtcdCommand(url_)) {
  kube::HttpClient client({.url = *kube::ParseUrl(url_)});
  WaitUntil("etcd serves", [&] {
    if (!process_.running()) throw std::runtime_error("etcd exited:\n" + process_.err());
    const Result<kube::HttpResponse> health = client.Send({.path = "/health"});
    return health.ok() && health->Succeeded();
  });
}

void Etcd::Put(const std::vector<Json>& objects) const {
  kube::HttpClient client({.url = *kube::ParseUrl(url_)});
  for (size_t first = 0; first < objects.size(); first += kPutsPerTransaction) {
    Json transaction;
    for (size_t i = first; i < std::min(objects.size(), first + kPutsPerTransaction); ++i) {
      transaction["success"].push_back(PutRequest(objects[i]));
    }
    const Result<kube::HttpResponse> response = client.Send(
        {.method = kube::Method::kPost, .path = "/v3/kv/txn", .body = transaction.dump()});
    if (!response.ok() || !response->Succeeded()) {
      throw std::runtime_error("writing to etcd: " +
                               (response.ok() ? response->body : MessageOf(response.status())));
    }
  }
}

}  // namespace rebalancer::e2e
