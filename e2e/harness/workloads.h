#pragma once

#include <string>

#include "harness/json.h"
#include "harness/objects.h"

namespace rebalancer::e2e {

// Its pods are labelled app=NAME, which is how the harness tells workloads apart, and request 100m
// and 128Mi. Names must be unique across namespaces.
class Workload {
 public:
  Workload(const std::string& api_version, const std::string& kind, const std::string& name);

  Workload& Replicas(int count);
  Workload& In(const std::string& name_space);
  Workload& Merge(const Json& patch);  // Into the whole object.

  // The rest change its pods.
  Workload& Spec(const Json& patch);
  Workload& Label(const std::string& key, const std::string& value);
  Workload& Annotate(const std::string& key, const std::string& value);
  Workload& Requests(const std::string& cpu, const std::string& memory = "128Mi");
  Workload& EmptyDir();
  Workload& Mount(const std::string& claim);

  Workload& OnlyOn(const std::string& key, const std::string& value);  // A nodeSelector.
  Workload& RequireNodes(const std::string& key, const std::string& op, const std::string& value);
  Workload& PreferNodes(int weight, const std::string& key, const std::string& op,
                        const std::string& value);

  Workload& RequireApartFrom(const std::string& workload, const std::string& key = kHostKey);
  Workload& RequireBeside(const std::string& workload, const std::string& key = kHostKey);
  Workload& PreferApartFrom(const std::string& workload, int weight,
                            const std::string& key = kHostKey);
  Workload& PreferBeside(const std::string& workload, int weight,
                         const std::string& key = kHostKey);

  // maxSkew 1 over its own pods, unless `overrides` says otherwise.
  Workload& HardSpread(const std::string& key, const Json& overrides = Json::object());
  Workload& SoftSpread(const std::string& key, const Json& overrides = Json::object());

  std::string name() const { return object_["metadata"]["name"]; }
  const Json& json() const { return object_; }

 private:
  Json& pod();
  Workload& Require(const char* affinity, const std::string& workload, const std::string& key);
  Workload& Prefer(const char* affinity, const std::string& workload, int weight,
                   const std::string& key);
  Workload& Spread(const char* when, const std::string& key, const Json& overrides);

  Json object_;
};

Workload Deployment(const std::string& name);
Workload StatefulSet(const std::string& name);  // Starts its pods in parallel.
Workload Job(const std::string& name);
Workload BarePod(const std::string& name);

// Pod NAME-N uses the claim data-NAME-N; Cluster::AddVolume makes those.
Workload StatefulSetWithClaims(const std::string& name);

}  // namespace rebalancer::e2e
