#pragma once

#include <cstddef>
#include <string>

#include "rebalancer/base/status.h"

namespace rebalancer {

// Reads a whole file or pipe, and refuses one longer than `max_bytes`. Errors name the path; a
// missing file is NotFound.
Result<std::string> ReadFile(const std::string& path, size_t max_bytes);

}  // namespace rebalancer
