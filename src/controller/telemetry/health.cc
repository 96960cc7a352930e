#include "telemetry/health.h"

#include <fmt/format.h>

namespace rebalancer::controller {

void Health::ExpectWithin(Duration period) {
  // Listing a large cluster comes on top of a cycle's own time.
  constexpr std::chrono::minutes kSlack(5);
  const std::lock_guard lock(mutex_);
  overdue_ = Clock::now() + period + kSlack;
}

void Health::ExpectNothing() {
  const std::lock_guard lock(mutex_);
  overdue_.reset();
  failures_ = 0;
}

void Health::NoteCycle(const Status& result) {
  const std::lock_guard lock(mutex_);
  failures_ = result.ok() ? 0 : failures_ + 1;
}

Status Health::Check() const {
  // One failure may be the API server restarting, which restarting us would not mend.
  constexpr int kMostFailures = 2;
  const std::lock_guard lock(mutex_);
  if (failures_ >= kMostFailures)
    return absl::UnavailableError(fmt::format("the last {} cycles failed; see the log", failures_));
  if (overdue_ && Clock::now() > *overdue_)
    return absl::DeadlineExceededError("the main loop is stuck");
  return absl::OkStatus();
}

}  // namespace rebalancer::controller
