#include "steering/steerer.h"

#include <fmt/format.h>
#include <glog/logging.h>

namespace rebalancer::controller {
namespace {

// An API server takes up to 30 seconds to find a resource that has just been installed.
constexpr std::chrono::seconds kLongestWaitForProof(40);

}  // namespace

void Steerer::TurnOff(const Status& why) {
  if (!environment_.policy.settings.steer || circumstances_.steering_fault) return;
  circumstances_.steering_fault = MessageOf(why);
  LOG(WARNING) << fmt::format(R"("Not steering" reason={:?})", MessageOf(why));
}

void Steerer::CleanUp() {
  bool& may_remain = environment_.memory.pod_moves_may_remain;
  if (!environment_.policy.settings.steer && !may_remain) return;
  const Status deleted = environment_.steering().DeleteAllPodMoves();
  if (absl::IsFailedPrecondition(deleted)) TurnOff(deleted);
  if (deleted.ok() || absl::IsFailedPrecondition(deleted)) may_remain = false;
}

Status Steerer::Begin(const planner::Move& move, const planner::Steer& steer) {
  Status status = may_nominate_ ? absl::OkStatus() : environment_.steering().CheckRights();
  may_nominate_ = status.ok();
  if (status.ok()) status = environment_.steering().CreatePodMove(move, steer).status();
  if (status.ok()) failing_since_.reset();
  return NoteAttempt(std::move(status));
}

Status Steerer::Fence(const std::string& node, Time until) {
  Status fenced = NoteAttempt(environment_.steering().SetFence(node, until));
  LOG_IF(INFO, fenced.ok()) << fmt::format(R"("Keeping new pods off a node" node={:?} until={:?})",
                                           node, FormatTime(until));
  return fenced;
}

void Steerer::Do(const planner::FenceChores& chores) {
  for (const auto& [pod, node] : chores.nominate) Nominate(*pod, *node);
  for (const planner::Name& node : chores.lift) {
    if (unliftable_.contains(*node)) continue;
    const Status lifted = environment_.steering().SetFence(*node, std::nullopt);
    if (absl::IsFailedPrecondition(lifted)) unliftable_.insert(*node);
    LOG_IF(INFO, lifted.ok()) << fmt::format(R"("Opened a node again" node={:?})", *node);
    LOG_IF(WARNING, !lifted.ok()) << fmt::format(
        R"("Could not open a node again" node={:?} err={:?})", *node, MessageOf(lifted));
  }
}

Status Steerer::NoteAttempt(Status status) {
  if (status.ok()) return status;
  failing_since_ = failing_since_.value_or(environment_.Now());
  if (absl::IsFailedPrecondition(status) ||
      environment_.Now() > *failing_since_ + kLongestWaitForProof)
    TurnOff(status);
  return status;
}

void Steerer::Renew(const planner::Move& move, const planner::Steer& steer,
                    const std::string& pod) {
  SteeringApi& api = environment_.steering();
  // A view that has silently gone stale must not keep a pod waiting for ever.
  if (api.FailedToBind(move.pod->ns(), pod).value_or(true)) return;
  if (const Result<std::string> name = api.CreatePodMove(move, steer); name.ok())
    api.DeletePodMoves(*move.pod, *name).IgnoreError();
}

void Steerer::Nominate(const cluster::PodRecord& pod, const std::string& node) {
  const Status nominated = environment_.steering().Nominate(pod, node);
  VLOG(1) << fmt::format(R"("Nominated a node" pod={:?} node={:?} err={:?})", pod.FullName(), node,
                         MessageOf(nominated));
}

// One that stays does nothing once its time is up, and CleanUp removes it.
void Steerer::End(const planner::Move& move) {
  environment_.steering().DeletePodMoves(*move.pod, "").IgnoreError();
}

}  // namespace rebalancer::controller
