#pragma once

#include <chrono>
#include <mutex>
#include <optional>

#include "rebalancer/base/status.h"
#include "rebalancer/base/time.h"
#include "stamps.h"

namespace rebalancer::controller {

// What /healthz answers. Any thread may use it.
class Health {
 public:
  // The main loop is alive, and will say so again within `period`.
  void ExpectWithin(Duration period);
  // A standby, which waits for the Lease as long as it must.
  void ExpectNothing();
  void NoteCycle(const Status& result);

  Status Check() const;

 private:
  mutable std::mutex mutex_;
  std::optional<Clock::time_point> overdue_;
  int failures_ = 0;  // In a row.
};

}  // namespace rebalancer::controller
