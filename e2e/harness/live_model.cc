#include "harness/live_model.h"

#include <stdexcept>

#include "harness/objects.h"

namespace rebalancer::e2e {
namespace {

template <typename T>
T ValueOrThrow(Result<T> result) {
  if (!result.ok()) throw std::runtime_error(std::string(MessageOf(result.status())));
  return *std::move(result);
}

}  // namespace

LiveModel::LiveModel(ControlPlane& control_plane, const scheduler::Config& config,
                     std::function<void(const api::ObjectChange&)> on_change)
    : config_(config),
      observer_({.before = std::move(on_change)}),
      mirror_(ValueOrThrow(controller::Mirror::Start(CredentialsFor(control_plane),
                                                     kube::Freshness::kCurrent, Cancellation()))) {}

bool LiveModel::Await(const std::function<bool()>& condition, Duration patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    mirror_->Sync(100ms, observer_);
  }
  return true;
}

void LiveModel::Await(const std::string& what, const std::function<bool()>& condition) {
  if (!Await(condition, kPatience)) throw std::runtime_error("timed out waiting until " + what);
}

LiveModel::PodRef LiveModel::Latest(const PodRef& pod) const {
  PodRef latest = store().FindPod(pod->ns(), pod->name);
  return latest != nullptr && latest->uid == pod->uid ? latest : nullptr;
}

const scheduler::Scheduler& LiveModel::scheduler() {
  if (std::exchange(generation_, mirror_->generation()) != mirror_->generation()) {
    scheduler_.emplace(mirror_->cluster(), config_,
                       controller::CircumstancesOf(mirror_->origin()).version);
  }
  return *scheduler_;
}

scheduler::Incoming LiveModel::Like(const PodRef& pod) {
  return scheduler::Incoming::Like(*mirror_->cluster().FindPod(*Latest(pod)));
}

std::shared_ptr<kube::Credentials> CredentialsFor(ControlPlane& control_plane) {
  return ValueOrThrow(kube::Credentials::Load(
      {.kubeconfig = control_plane.TokenAccess().Kubeconfig(), .environment = {}}));
}

std::string PathOf(const cluster::PodRecord& pod) {
  return CollectionPath("v1", "Pod", pod.ns()) + "/" + pod.name;
}

void Evict(Api& api, const cluster::PodRecord& pod) {
  api.Post(PathOf(pod) + "/eviction", Object("policy/v1", "Eviction", pod.name));
}

}  // namespace rebalancer::e2e
