#pragma once

#include <string>
#include <vector>

#include "rebalancer/planner/settings.h"

namespace rebalancer::planner {

// Names the strategies that the scheduler works against. To be said once a run, not for each pod.
std::vector<std::string> Notices(const Settings& settings);

}  // namespace rebalancer::planner
