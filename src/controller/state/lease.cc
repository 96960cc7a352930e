#include "state/lease.h"

#include <algorithm>

#include "rebalancer/base/json_writer.h"
#include "stamps.h"

namespace rebalancer::controller {
namespace {

constexpr const char* kLeaseApi = "coordination.k8s.io/v1";
constexpr std::chrono::seconds kLeaseCallTimeout(3);
constexpr const char* kManagerLabel = "app.kubernetes.io/managed-by";
constexpr const char* kManager = "rebalancer";

}  // namespace

Result<Lease> GetLease(kube::ApiClient& client, const cluster::ObjectKey& key) {
  const Result<document::Document> reply =
      client.SendJson({.path = kube::ResourcePath(kLeaseApi, "leases", key.ns, key.name),
                       .timeout = kLeaseCallTimeout});
  if (absl::IsNotFound(reply.status())) return Lease();
  RETURN_IF_ERROR(reply.status());
  const document::Value spec = reply->Root()["spec"];
  return Lease{
      .resource_version = reply->Root()["metadata"]["resourceVersion"].String().value_or(""),
      .holder = spec["holderIdentity"].String().value_or(""),
      .acquired = spec["acquireTime"].String().value_or(""),
      .renewed = spec["renewTime"].String().value_or(""),
      .duration = std::chrono::seconds(spec["leaseDurationSeconds"].Int().value_or(0)),
      .transitions = spec["leaseTransitions"].Int().value_or(0),
  };
}

Status PutLease(kube::ApiClient& client, const cluster::ObjectKey& key, const Lease& seen,
                const std::string& holder, Duration duration) {
  const bool takes_over = !holder.empty() && seen.holder != holder;
  const std::string now = MicroTimeNow();
  JsonWriter json;
  json.BeginObject().Field("apiVersion", kLeaseApi).Field("kind", "Lease");
  json.BeginObject("metadata")
      .Field("name", key.name)
      .Field("resourceVersion", seen.resource_version);
  json.BeginObject("labels").Field(kManagerLabel, kManager).End().End();
  json.BeginObject("spec")
      .Field("holderIdentity", holder)
      .Field("leaseDurationSeconds", std::chrono::ceil<std::chrono::seconds>(duration).count())
      .Field("acquireTime", takes_over || seen.acquired.empty() ? now : seen.acquired)
      .Field("renewTime", now)
      .Field("leaseTransitions", seen.transitions + (seen.exists() && takes_over ? 1 : 0));
  return client
      .SendJson(
          {.method = seen.exists() ? kube::Method::kPut : kube::Method::kPost,
           .path = kube::ResourcePath(kLeaseApi, "leases", key.ns, seen.exists() ? key.name : ""),
           .body = json.End().End().Text(),
           .timeout = kLeaseCallTimeout})
      .status();
}

Result<std::set<cluster::ObjectKey>> FindLeases(kube::ApiClient& client,
                                                std::span<const std::string_view> names) {
  ASSIGN_OR_RETURN(
      const document::Document reply,
      client.SendJson({.path = kube::ResourcePath(kLeaseApi, "leases"),
                       .query = {{"fieldSelector", "metadata.namespace!=kube-node-lease"}},
                       .timeout = std::chrono::seconds(10)}));
  std::set<cluster::ObjectKey> found;
  for (const document::Value& item : reply.Root()["items"].Items()) {
    const document::Value metadata = item["metadata"];
    const std::string name = metadata["name"].String().value_or("");
    if (std::ranges::count(names, name) > 0 ||
        metadata["labels"][kManagerLabel].String() == kManager)
      found.insert({metadata["namespace"].String().value_or(""), name});
  }
  return found;
}

}  // namespace rebalancer::controller
