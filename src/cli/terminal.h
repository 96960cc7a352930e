#pragma once

#include <string_view>

#include "options.h"

namespace rebalancer::cli {

report::Style StyleOf(const Options& options);

// Fails if standard output could not be written, unless its reader has just stopped reading.
Status FlushOutput();

// Says on a terminal what takes the time, in one line that the next call replaces. Elsewhere it
// writes nothing. Empty text clears the line.
void ShowProgress(std::string_view doing);

}  // namespace rebalancer::cli
