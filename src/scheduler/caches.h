#pragma once

#include <cstdint>
#include <vector>

#include "plugins.h"
#include "resource_cache.h"
#include "scan_order.h"

namespace rebalancer::scheduler {

struct Scheduler::Caches {
  struct LowestPriority {
    uint32_t load_version = 0;
    int32_t priority = 0;
  };

  ResourceCache resources;
  ImageScores images;
  std::vector<ScanOrder> orders;
  std::vector<LowestPriority> lowest_priorities;  // By node.
  std::vector<int64_t> own_scores;                // Scratch space.
};

}  // namespace rebalancer::scheduler
