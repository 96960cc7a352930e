#pragma once

#include "rebalancer/base/time.h"
#include "rebalancer/cluster/store.h"
#include "rebalancer/planner/settings.h"

namespace rebalancer::planner {

// False only if no plan of this store could differ for being made later than `now`. Whatever reads
// Circumstances::now or Circumstances::usage must be accounted for here.
bool MayChangeWithTime(const cluster::Store& store, const Settings& settings, Time now);

}  // namespace rebalancer::planner
