#pragma once

#include <chrono>
#include <string>

namespace rebalancer::controller {

// For deadlines within this process.
using Clock = std::chrono::steady_clock;

// Who and when, as Leases and Events want them.
std::string Hostname();
std::string MicroTimeNow();

}  // namespace rebalancer::controller
