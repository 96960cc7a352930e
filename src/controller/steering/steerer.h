#pragma once

#include <optional>
#include <set>
#include <string>

#include "execution/environment.h"
#include "rebalancer/planner/circumstances.h"

namespace rebalancer::controller {

// Steers the moves of one cycle, and turns steering off in `circumstances` when it does not work.
class Steerer {
 public:
  Steerer(Environment& environment, planner::Circumstances& circumstances)
      : environment_(environment), circumstances_(circumstances) {}

  // At the start and at the end of a cycle, when no move needs its PodMove.
  void CleanUp();
  // OK only once it is proven that the replacement cannot be bound elsewhere.
  Status Begin(const planner::Move& move, const planner::Steer& steer);
  // Starts the PodMove's time again, unless `pod` is already being kept waiting.
  void Renew(const planner::Move& move, const planner::Steer& steer, const std::string& pod);
  void Nominate(const cluster::PodRecord& pod, const std::string& node);
  void End(const planner::Move& move);
  Status Fence(const std::string& node, Time until);
  void Do(const planner::FenceChores& chores);

 private:
  void TurnOff(const Status& why);
  Status NoteAttempt(Status status);

  Environment& environment_;
  planner::Circumstances& circumstances_;
  std::set<std::string> unliftable_;
  bool may_nominate_ = false;
  std::optional<Instant> failing_since_;
};

}  // namespace rebalancer::controller
