#include "harness/scheduler_log.h"

#include <filesystem>
#include <sstream>

#include "harness/files.h"

namespace rebalancer::e2e {
namespace {

// Of ` key="value"` or ` key=value`.
std::string LoggedValue(const std::string& line, const std::string& key) {
  const size_t start = line.find(" " + key + "=") + key.size() + 2;
  std::string value = line.substr(start, line.find(' ', start) - start);
  std::erase(value, '"');
  return value;
}

}  // namespace

SchedulerLog::SchedulerLog(ControlPlane& control_plane)
    : path_(control_plane.scheduler().err_path()), offset_(std::filesystem::file_size(path_)) {}

ScoreSheet SchedulerLog::Take(const std::string& pod) {
  std::string text = ReadFile(path_, offset_);
  text.erase(text.rfind('\n') + 1);
  offset_ += text.size();
  ScoreSheet sheet;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (line.find("Plugin scored node for pod") == std::string::npos) continue;
    if (LoggedValue(line, "pod") != pod) continue;
    auto& scores = sheet[LoggedValue(line, "node")];
    const int64_t score = std::stoll(LoggedValue(line, "score"));
    if (score != 0) scores[LoggedValue(line, "plugin")] = score;
  }
  return sheet;
}

}  // namespace rebalancer::e2e
