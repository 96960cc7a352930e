#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "options.h"

namespace rebalancer::cli {

// A command takes whole groups of flags.
enum FlagGroup : uint16_t {
  kLogging = 1 << 0,
  kConnection = 1 << 1,
  kPolicy = 1 << 2,
  kSnapshots = 1 << 3,
  kOutput = 1 << 4,
  kFocus = 1 << 5,
  kWhatIf = 1 << 6,
  kExitCode = 1 << 7,
  kRunning = 1 << 8,
  kServing = 1 << 9,
  kElection = 1 << 10,
  kIgnored = 1 << 11,
  kWatching = 1 << 12,
};

struct Flag {
  FlagGroup group;
  std::string_view name;   // Without dashes.
  std::string_view value;  // As help shows it: "FILE", or choices as "a|b". Empty for a boolean.
  std::string_view help;
  // Called for each use. A boolean gets "true" or "false". Unset for kIgnored.
  std::function<Status(Options&, const std::string&)> set;
  char letter = 0;
};

// The one table behind parsing, help and shell completion.
std::span<const Flag> AllFlags();
std::string_view TitleOf(FlagGroup group);

}  // namespace rebalancer::cli
