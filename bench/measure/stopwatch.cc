#include "measure/stopwatch.h"

#include <algorithm>
#include <sstream>
#include <stdexcept>

#include <fmt/format.h>

#include "harness/files.h"
#include "harness/process.h"

namespace rebalancer::bench {

Timed TimeProgram(std::vector<std::string> argv) {
  // Through GNU time, since a child forked from here would count our memory in its peak.
  const std::string figures_path = e2e::ScratchPath("time");
  const std::string name = fmt::format("{} {}", argv.at(0), argv.at(1));
  argv.insert(argv.begin(), {"time", "--format=%e %U %S %M", "--output=" + figures_path});
  e2e::Outcome outcome = e2e::Process({.argv = std::move(argv)}).Wait(std::chrono::minutes(30));
  if (outcome.exit_code != 0) throw std::runtime_error(name + " failed:\n" + outcome.err);
  double wall = 0;
  double user = 0;
  double system = 0;
  double kibibytes = 0;
  std::istringstream(e2e::ReadFile(figures_path)) >> wall >> user >> system >> kibibytes;
  return {{wall, user + system, kibibytes / 1024}, std::move(outcome.out)};
}

Cost Median(std::vector<Cost> costs) {
  const auto median = [&](double Cost::*figure) {
    std::ranges::sort(costs, {}, figure);
    return costs.at(costs.size() / 2).*figure;
  };
  return {median(&Cost::wall_seconds), median(&Cost::cpu_seconds), median(&Cost::peak_mebibytes)};
}

}  // namespace rebalancer::bench
