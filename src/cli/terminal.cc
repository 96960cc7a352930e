#include "terminal.h"

#include <atomic>
#include <cstdio>
#include <iostream>

#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

namespace rebalancer::cli {
namespace {

bool IsTerminal(int descriptor) {
  return isatty(descriptor) != 0 && kube::VariableOf(kube::ProcessEnvironment(), "TERM") != "dumb";
}

}  // namespace

report::Style StyleOf(const Options& options) {
  return {.format = options.format.value_or(report::Format::kTable),
          .colour = IsTerminal(STDOUT_FILENO) &&
                    kube::VariableOf(options.access.environment, "NO_COLOR").empty(),
          .every_row = options.every_row};
}

Status FlushOutput() {
  if (std::cout.flush().good()) return absl::OkStatus();
  pollfd output = {.fd = STDOUT_FILENO};
  if (poll(&output, 1, 0) > 0 && (output.revents & (POLLERR | POLLHUP)) != 0)
    return absl::OkStatus();
  return absl::DataLossError("could not write to standard output; is the disk full?");
}

void ShowProgress(std::string_view doing) {
  static const bool on_terminal = IsTerminal(STDERR_FILENO);
  static std::atomic<bool> showing = false;
  if (!on_terminal || (!showing.exchange(!doing.empty()) && doing.empty())) return;
  // The cursor goes back, so that a log line or a plugin's prompt starts at the margin.
  std::fputs(fmt::format("\r\x1b[K{}\r", doing).c_str(), stderr);
}

}  // namespace rebalancer::cli
