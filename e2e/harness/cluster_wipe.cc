#include <array>
#include <set>

#include <fmt/format.h>

#include "harness/admission_policy.h"
#include "harness/cluster.h"

namespace rebalancer::e2e {
namespace {

// What controllers, kubectl or the product may have made, owners first.
constexpr std::array<std::array<const char*, 2>, 12> kSwept = {{
    {"/apis/batch/v1", "cronjobs"},
    {"/apis/batch/v1", "jobs"},
    {"/apis/apps/v1", "deployments"},
    {"/apis/apps/v1", "statefulsets"},
    {"/apis/apps/v1", "daemonsets"},
    {"/apis/apps/v1", "replicasets"},
    {"/apis/apps/v1", "controllerrevisions"},
    {"/api/v1", "replicationcontrollers"},
    {"/apis/policy/v1", "poddisruptionbudgets"},
    {"/api/v1", "pods"},
    {"/api/v1", "persistentvolumeclaims"},
    {"/api/v1", "events"},
}};

struct Leftovers {
  std::array<const char*, 2> path;
  kube::NameValues::value_type query;
};
const std::array<Leftovers, 2> kLeftByTheProduct = {{
    {{"/api/v1", "configmaps"}, {"fieldSelector", "metadata.name=rebalancer-state"}},
    {{"/apis/coordination.k8s.io/v1", "leases"},
     {"labelSelector", "app.kubernetes.io/managed-by=rebalancer"}},
}};

// True if there was nothing to delete.
bool Sweep(Api& api, const std::string& group, const std::string& resource) {
  std::set<std::string> collections;
  for (const Json& item : api.List(fmt::format("{}/{}", group, resource))) {
    const std::string collection =
        fmt::format("{}/namespaces/{}/{}", group, Field(item, "/metadata/namespace"), resource);
    collections.insert(collection);
    if (item["metadata"].contains("finalizers")) {
      api.Try(kube::Method::kPatch, collection + "/" + Field(item, "/metadata/name"),
              {{"metadata", {{"finalizers", nullptr}}}});
    }
  }
  for (const std::string& collection : collections) api.Delete(collection);
  return collections.empty();
}

}  // namespace

void Cluster::Wipe() {
  const std::vector<std::string> created = api().TakeCreated();
  // Newest first: a webhook or a binding goes before what it depends on.
  for (size_t i = created.size(); i-- > 0;) {
    const std::string collection = created[i].substr(0, created[i].rfind('/'));
    if (collection != "/api/v1/namespaces" && collection != "/api/v1/nodes") {
      api().Delete(created[i]);
    }
  }
  // A controller that lags may still create a pod, so sweep until a pass finds nothing.
  WaitUntil("the cluster is empty", [&] {
    bool empty = true;
    for (const auto& [group, resource] : kSwept) empty &= Sweep(api(), group, resource);
    return empty;
  });
  api().Delete("/api/v1/nodes");
  for (const auto& [path, query] : kLeftByTheProduct) {
    for (const Json& item : api().List(fmt::format("{}/{}", path[0], path[1]), {query})) {
      api().Delete(fmt::format("{}/namespaces/{}/{}/{}", path[0],
                               Field(item, "/metadata/namespace"), path[1],
                               Field(item, "/metadata/name")));
    }
  }
  api().Patch("/api/v1/namespaces/kube-system", {{"metadata", {{"annotations", nullptr}}}});
  WaitUntil("no admission policy of an earlier test is in force",
            [&] { return !IsRefusingByPolicy(*this); });
  nodes_.clear();
  kubelet_.Reset();
  audit().Clear();
}

}  // namespace rebalancer::e2e
