#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "generator/layout.h"
#include "harness/json.h"
#include "harness/pod_history.h"

namespace rebalancer::bench {

Layout AfterPlan(Layout layout, const e2e::Json& moves);
// The layout's workloads where their pods really are.
Layout AsObserved(Layout layout, const std::vector<e2e::PodState>& pods);

// By the generator's own count, not by the product's summary.
std::string ShareRemoved(const Layout& start, const Layout& end, size_t moves);

}  // namespace rebalancer::bench
