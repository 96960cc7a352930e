#pragma once

#include <span>
#include <string>
#include <vector>

#include "flags.h"

// The only code that sees CLI11, which compiles slowly.
namespace rebalancer::cli {

struct CommandLine {
  struct Use {
    const Flag* flag;
    std::string value;
  };

  std::vector<std::string> words;
  std::vector<Use> uses;
  bool wants_help = false;
};

// Flags may stand before, between and after the words.
Result<CommandLine> SplitCommandLine(std::span<const std::string> arguments);

// The help on the flags of some FlagGroups.
std::string DescribeFlags(unsigned groups);

}  // namespace rebalancer::cli
