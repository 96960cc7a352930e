#pragma once

#include <string>

#include "generator/layout.h"
#include "harness/json.h"

namespace rebalancer::bench {

// What the moves of a plan or a run do to the layout, by the generator's own count.
std::string ShareRemoved(const Layout& start, const e2e::Json& moves);

}  // namespace rebalancer::bench
