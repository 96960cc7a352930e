#pragma once

#include <string>
#include <string_view>

namespace rebalancer::cli {

struct LogRecord {
  double milliseconds;  // Since the epoch.
  std::string caller;
  bool is_error;
  std::string_view text;
};

// One line in klog's JSON shape. The keys of a structured text, `"Evicted pod" pod="a/b" tries=2`,
// become fields; any other text is the message as it stands.
std::string FormatJsonLog(const LogRecord& record);

}  // namespace rebalancer::cli
