#pragma once

#include <cstdint>
#include <string>

#include "options.h"

namespace rebalancer::cli {

// Sends glog to standard error, and nowhere else.
void StartLogging(const LogOptions& options);

enum class Problem : uint8_t { kWarning, kError };

// For people: plain lines on standard error, or log records where the log is JSON.
void ReportProblem(Problem problem, const std::string& message);

}  // namespace rebalancer::cli
