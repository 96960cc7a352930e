#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "harness/control_plane.h"
#include "rebalancer/controller/mirror.h"
#include "rebalancer/scheduler/scheduler.h"

namespace rebalancer::e2e {

// The product's model of a cluster and its scheduler, in this process: far cheaper than a run of
// the binary for each prediction. It changes only inside Await.
class LiveModel {
 public:
  using PodRef = cluster::Shared<cluster::PodRecord>;

  // `config` must outlive it. `on_change` sees each change just before the model does.
  LiveModel(ControlPlane& control_plane, const scheduler::Config& config,
            std::function<void(const api::ObjectChange&)> on_change = {});

  // Follows the cluster until the condition holds. The first gives up; the second throws.
  bool Await(const std::function<bool()>& condition, Duration patience);
  void Await(const std::string& what, const std::function<bool()>& condition);

  const cluster::Store& store() const { return mirror_->store(); }
  // The present state of a pod; null once it has gone.
  PodRef Latest(const PodRef& pod) const;

  // What these give is valid until the next Await.
  const scheduler::Scheduler& scheduler();
  scheduler::Incoming Like(const PodRef& pod);

 private:
  const scheduler::Config& config_;
  controller::Mirror::Observer observer_;
  std::unique_ptr<controller::Mirror> mirror_;
  std::optional<scheduler::Scheduler> scheduler_;
  uint64_t generation_ = 0;
};

std::shared_ptr<kube::Credentials> CredentialsFor(ControlPlane& control_plane);
std::string PathOf(const cluster::PodRecord& pod);
void Evict(Api& api, const cluster::PodRecord& pod);

}  // namespace rebalancer::e2e
