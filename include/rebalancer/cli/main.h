#pragma once

#include <span>
#include <string>

namespace rebalancer::cli {

// The whole program; `argv` begins with its name. It takes over signals and logging, so call it
// once, before any thread starts. Returns the exit code.
int Main(std::span<const std::string> argv);

}  // namespace rebalancer::cli
