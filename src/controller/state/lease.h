#pragma once

#include <set>
#include <string>

#include "rebalancer/cluster/store.h"
#include "rebalancer/kube/api_client.h"

// Leases, written so that client-go's electors understand them too.
namespace rebalancer::controller {

struct Lease {
  std::string resource_version;  // Empty: it does not exist.
  std::string holder;
  std::string acquired;
  std::string renewed;
  Duration duration{0};
  int64_t transitions = 0;

  bool exists() const { return !resource_version.empty(); }
};

Result<Lease> GetLease(kube::ApiClient& client, const cluster::ObjectKey& key);

// An empty `holder` releases it. Aborted if it is no longer as `seen`.
Status PutLease(kube::ApiClient& client, const cluster::ObjectKey& key, const Lease& seen,
                const std::string& holder, Duration duration);

// Those, in any namespace, that have one of `names` or that a rebalancer has written.
Result<std::set<cluster::ObjectKey>> FindLeases(kube::ApiClient& client,
                                                std::span<const std::string_view> names);

}  // namespace rebalancer::controller
