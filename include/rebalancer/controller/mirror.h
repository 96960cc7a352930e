#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>

#include "rebalancer/base/cancellation.h"
#include "rebalancer/base/status.h"
#include "rebalancer/cluster/cluster.h"
#include "rebalancer/controller/reading.h"

namespace rebalancer::controller {

// Keeps a Store and a Cluster in step with the API server: lists once, then watches. The watches
// run on threads of their own; the model changes only inside the calls below, on the caller's.
class Mirror {
 public:
  struct Observer {
    // The model does not have this change yet.
    std::function<void(const api::ObjectChange&)> before;
    // Both the store and cluster() have it.
    std::function<void(const cluster::StoreChange&)> after_pod;
  };

  static Result<std::unique_ptr<Mirror>> Start(
      const std::shared_ptr<kube::Credentials>& credentials, kube::Freshness freshness,
      const Cancellation& cancellation);
  ~Mirror();

  // Takes in what has arrived, waiting up to `wait` for anything to. Lists again after a 410.
  void Sync(Duration wait, const Observer& observer = {});
  // Why the model may be behind the server, if it may. Decide nothing until this is OK again.
  Status Health() const;

  // Opens every watch anew where it left off, which shows up a connection that has died silently.
  void ReopenWatches();

  const cluster::Store& store() const;
  const api::Origin& origin() const;
  // Built on demand. Whatever points into it is void once generation() has changed.
  cluster::Cluster& cluster();
  uint64_t generation() const;
  // Drops the Cluster, with any simulated moves, and frees what the store no longer uses. Where
  // neither has changed since the Cluster was built, it stays.
  void Reset();

 private:
  struct State;
  explicit Mirror(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace rebalancer::controller
