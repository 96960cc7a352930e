#pragma once

#include <string>
#include <vector>

#include "rebalancer/planner/settings.h"

namespace rebalancer::analysis {

// Names the strategies that the scheduler works against. To be said once a run, not for each pod.
std::vector<std::string> Notices(const planner::Settings& settings);

}  // namespace rebalancer::analysis
