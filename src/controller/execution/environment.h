#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "rebalancer/cluster/cluster.h"
#include "rebalancer/controller/memory.h"
#include "rebalancer/kube/eviction.h"
#include "rebalancer/planner/command.h"
#include "steering/steering_api.h"
#include "telemetry/events.h"
#include "telemetry/metrics.h"

namespace rebalancer::controller {

enum class PauseState : uint8_t { kRunning, kPaused, kUnreadable };

// All that a cycle touches beyond itself: the clock, the API server and what earlier runs left.
// Session is the real one; the tests have a simulated one.
class Environment {
 public:
  using PodObserver = std::function<void(const cluster::StoreChange&)>;

  Environment(policy::Policy policy, Metrics& metrics)
      : policy(std::move(policy)), metrics(metrics) {}
  virtual ~Environment() = default;

  virtual Instant Now() const = 0;
  virtual bool IsCancelled() const = 0;
  // From now on calls are made even after a cancellation, so that no pod is left half moved.
  virtual void BeginWindUp() = 0;

  // Takes in changes, waiting up to `wait` for any. OK only once the view is current, for which it
  // may wait until `deadline`. Changes that come with a new list are not observed.
  virtual Status Sync(Duration wait, Instant deadline, const PodObserver& observer) = 0;
  // Whatever points into it is void once generation() has changed.
  virtual cluster::Cluster& cluster() = 0;
  virtual uint64_t generation() const = 0;
  // Shows up a connection that has died silently.
  virtual void ReopenWatches() = 0;

  virtual bool HoldsLease() const = 0;
  // As of the last Sync and Recollect.
  virtual PauseState pause() const = 0;
  // Reads the pause and the stored state, and keeps what we have not been able to write.
  virtual Status Recollect() = 0;
  // Stores `memory` if it has changed. Never over a state that we have not read.
  virtual Status Remember() = 0;

  virtual kube::EvictionResult Evict(const kube::EvictionRequest& request) = 0;
  virtual Status Patch(const planner::PodPatch& patch) = 0;
  // NotFound if it has gone.
  virtual Status FindConfigMap(const std::string& ns, const std::string& name) = 0;
  virtual SteeringApi& steering() = 0;

  policy::Policy policy;
  Metrics& metrics;
  Events events;
  Memory memory;
  Memory others_memory;  // Of copies that keep theirs in other namespaces.
};

}  // namespace rebalancer::controller
