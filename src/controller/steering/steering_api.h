#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "rebalancer/base/status.h"
#include "rebalancer/planner/command.h"

namespace rebalancer::controller {

// The admission policy heeds a PodMove for this long after it was made, whatever becomes of us.
inline constexpr std::chrono::seconds kPodMoveLife(15);

// What steering asks of the API server. FailedPrecondition means that something has to be installed
// or granted, and says what.
class SteeringApi {
 public:
  virtual ~SteeringApi() = default;

  // That we may nominate pods.
  virtual Status CheckRights() = 0;
  // Makes a PodMove, and returns its name once the admission policy is seen to heed it.
  virtual Result<std::string> CreatePodMove(const planner::Move& move,
                                            const planner::Steer& steer) = 0;
  // Those of one victim, but for the one named `except`.
  virtual Status DeletePodMoves(const cluster::PodRecord& victim, const std::string& except) = 0;
  virtual Status DeleteAllPodMoves() = 0;
  // Asks the server, not our view. False if there is no such pod.
  virtual Result<bool> FailedToBind(const std::string& ns, const std::string& pod) = 0;
  virtual Status Nominate(const cluster::PodRecord& pod, const std::string& node) = 0;
  // Sets our taint on the node, or without a time takes it away.
  virtual Status SetFence(const std::string& node, std::optional<Time> until) = 0;
};

}  // namespace rebalancer::controller
