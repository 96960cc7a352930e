#include "rebalancer/base/time.h"

#include <absl/time/time.h>

namespace rebalancer {

Time Now() { return std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()); }

std::optional<Time> ParseTime(std::string_view text) {
  absl::Time time;
  const bool parsed =
      absl::ParseTime(absl::RFC3339_full, {text.data(), text.size()}, &time, nullptr);
  if (!parsed || time == absl::InfiniteFuture() || time == absl::InfinitePast())
    return std::nullopt;
  return Time(std::chrono::seconds(absl::ToUnixSeconds(time)));
}

std::string FormatTime(Time time) {
  return absl::FormatTime("%E4Y-%m-%dT%H:%M:%SZ",
                          absl::FromUnixSeconds(time.time_since_epoch().count()),
                          absl::UTCTimeZone());
}

std::optional<Duration> ParseDuration(std::string_view text) {
  // Go's own limit, which also keeps sums of times and durations from overflowing.
  constexpr absl::Duration kLongest = absl::Hours(2'562'047);
  absl::Duration duration;
  if (!absl::ParseDuration({text.data(), text.size()}, &duration)) return std::nullopt;
  if (absl::AbsDuration(duration) > kLongest) return std::nullopt;
  return absl::ToChronoMilliseconds(duration);
}

std::string FormatDuration(Duration duration) {
  return absl::FormatDuration(absl::FromChrono(duration));
}

}  // namespace rebalancer
