#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

#include "harness/control_plane.h"

namespace rebalancer::e2e {

// Weighted scores by node and plugin, without those that are 0: a skipped plugin adds 0 too.
using ScoreSheet = std::map<std::string, std::map<std::string, int64_t>>;

// Reads the scores that the scheduler logs under ControlPlaneOptions::scheduler_log.
class SchedulerLog {
 public:
  // Starts at the present end of the log.
  explicit SchedulerLog(ControlPlane& control_plane);

  // The scores of "NS/NAME" since the last call. Empty when fewer than two nodes were feasible,
  // since the scheduler then scores none.
  ScoreSheet Take(const std::string& pod);

 private:
  std::string path_;
  std::size_t offset_;
};

}  // namespace rebalancer::e2e
