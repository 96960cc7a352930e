#include "logging.h"

#include <atomic>
#include <chrono>
#include <cstdio>

#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <glog/logging.h>

#include "rebalancer/cli/json_log.h"
#include "rebalancer/report/table.h"
#include "terminal.h"

namespace rebalancer::cli {
namespace {

std::atomic<bool> logs_json = false;

class JsonSink : public google::LogSink {
 public:
  void send(google::LogSeverity severity, const char* /*path*/, const char* file, int line,
            const google::LogMessageTime& time, const char* message, size_t length) override {
    const std::string json = FormatJsonLog({
        .milliseconds = static_cast<double>(time.timestamp()) * 1e3 + time.usec() / 1e3,
        .caller = fmt::format("{}:{}", file, line),
        .is_error = severity >= google::GLOG_ERROR,
        .text = {message, length},
    });
    std::fputs((json + '\n').c_str(), stderr);
  }
};

}  // namespace

void StartLogging(const LogOptions& options) {
  FLAGS_v = options.verbosity;
  FLAGS_logtostderr = !options.json;
  for (const auto& [pattern, level] : options.modules) google::SetVLOGLevel(pattern.c_str(), level);
  google::InitGoogleLogging("rebalancer");
  if (!options.json) return;
  FLAGS_stderrthreshold = google::NUM_SEVERITIES;
  for (int severity = 0; severity < google::NUM_SEVERITIES; ++severity)
    google::SetLogDestination(severity, "");
  static auto* const sink = new JsonSink();
  google::AddLogSink(sink);
  logs_json = true;
}

void ReportProblem(Problem problem, const std::string& message) {
  ShowProgress("");
  const bool is_error = problem == Problem::kError;
  for (const std::string& line : std::vector<std::string>(absl::StrSplit(message, '\n'))) {
    if (logs_json) {
      google::LogMessage(__FILE__, __LINE__, is_error ? google::GLOG_ERROR : google::GLOG_WARNING)
              .stream()
          << line;
    } else {
      std::fprintf(stderr, "%s: %s\n", is_error ? "error" : "warning",
                   report::Printable(line).c_str());
    }
  }
}

}  // namespace rebalancer::cli
