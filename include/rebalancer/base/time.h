#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace rebalancer {

// Kubernetes keeps timestamps in whole seconds.
using Time = std::chrono::sys_seconds;
using Duration = std::chrono::milliseconds;
// For our own timers.
using Instant = std::chrono::sys_time<Duration>;

Time Now();

// RFC 3339, as in "2026-03-01T12:00:00Z".
std::optional<Time> ParseTime(std::string_view text);
std::string FormatTime(Time time);

// Go's notation, as in "1h30m" or "250ms".
std::optional<Duration> ParseDuration(std::string_view text);
std::string FormatDuration(Duration duration);

}  // namespace rebalancer
