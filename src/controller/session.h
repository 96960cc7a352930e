#pragma once

#include <memory>
#include <optional>
#include <string>

#include "execution/cycle.h"
#include "last_plan.h"
#include "rebalancer/controller/mirror.h"
#include "rebalancer/controller/run.h"
#include "state/leadership.h"
#include "state/memory_store.h"
#include "steering/steering_client.h"

namespace rebalancer::controller {

// The real cluster and clock, and what the cycles of one process share.
class Session final : public Environment {
 public:
  Session(const RunOptions& options, const Cancellation& cancellation,
          const std::shared_ptr<kube::Credentials>& credentials, policy::Policy policy,
          Metrics& metrics);

  // One cycle, real or dry. `on_report` is called unless it fails before it has begun to plan.
  Status RunOneCycle(const Reporter& on_report);

  const RunOptions& options;
  const Cancellation& cancellation;
  Leadership lease;
  std::unique_ptr<Mirror> mirror;
  std::optional<LastPlan> last_plan;

 private:
  Result<CycleStart> BeginCycle();
  void RunDry(CycleStart start, const Reporter& on_report);
  kube::ApiClient& client() { return wind_up_client_ ? *wind_up_client_ : client_; }

  Instant Now() const override;
  bool IsCancelled() const override { return !wind_up_client_ && cancellation.IsCancelled(); }
  void BeginWindUp() override { wind_up_client_.emplace(credentials_); }
  Status Sync(Duration wait, Instant deadline, const PodObserver& observer) override;
  cluster::Cluster& cluster() override { return mirror->cluster(); }
  uint64_t generation() const override { return mirror->generation(); }
  void ReopenWatches() override { mirror->ReopenWatches(); }
  bool HoldsLease() const override { return lease.MayEvict(); }
  PauseState pause() const override;
  Status Recollect() override;
  Status Remember() override;
  kube::EvictionResult Evict(const kube::EvictionRequest& request) override {
    return client().Evict(request);
  }
  Status Patch(const planner::PodPatch& patch) override;
  Status FindConfigMap(const std::string& ns, const std::string& name) override;
  SteeringApi& steering() override { return steering_.emplace(client()); }

  const std::shared_ptr<kube::Credentials> credentials_;
  kube::ApiClient client_;
  std::optional<kube::ApiClient> wind_up_client_;
  std::optional<SteeringClient> steering_;
  // Within a cycle, time goes on from its start even if the wall clock is set.
  Instant began_;
  Clock::time_point began_steady_;
  MemoryStore memory_store_;
  // What the ConfigMap holds. Where it cannot be written, `memory` lives on in this process alone.
  Memory stored_memory_;
  bool may_store_ = true;  // As far as this cycle has found.
  PauseState read_pause_ = PauseState::kRunning;
};

}  // namespace rebalancer::controller
