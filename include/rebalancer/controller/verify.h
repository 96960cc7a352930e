#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "rebalancer/analysis/verification.h"
#include "rebalancer/base/cancellation.h"
#include "rebalancer/base/status.h"
#include "rebalancer/kube/credentials.h"

namespace rebalancer::controller {

struct VerifyOptions {
  std::optional<Duration> duration;
  std::optional<int64_t> pods;
};

// Watches pods being scheduled until a limit is reached or it is cancelled, and writes nothing.
// `on_progress` is called once the watch has begun, and whenever more pods have been judged.
Result<analysis::Verification> Verify(
    const std::shared_ptr<kube::Credentials>& credentials, const scheduler::Config& configured,
    const VerifyOptions& options, const Cancellation& cancellation,
    const std::function<void(const analysis::Verification&)>& on_progress);

}  // namespace rebalancer::controller
