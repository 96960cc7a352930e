#include "stamps.h"

#include <array>

#include <absl/time/clock.h>
#include <unistd.h>

namespace rebalancer::controller {

std::string Hostname() {
  std::array<char, 128> name = {};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string MicroTimeNow() {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E6SZ", absl::Now(), absl::UTCTimeZone());
}

}  // namespace rebalancer::controller
