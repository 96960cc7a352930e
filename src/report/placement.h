#pragma once

#include <set>
#include <string>

#include "digest.h"

namespace rebalancer::report {

// Writes placements as "4/5/0": by zone, or by node where the zones tell nothing.
class PlacementColumn {
 public:
  explicit PlacementColumn(const Digest& digest);

  // "ZONES a/b/c".
  const std::string& heading() const { return heading_; }
  // "4/5/0 -> 3/3/3" or "nodes 3/1 -> 2/1/1".
  std::string Change(const WorkloadDigest& workload) const;
  std::string After(const WorkloadDigest& workload) const;

 private:
  std::string ByZone(const analysis::WorkloadBalance& workload,
                     const analysis::Balance& balance) const;

  const analysis::CycleReport& cycle_;
  std::set<std::string> zones_;  // Those that have a node, before or after: a run takes time.
  std::string heading_;
};

}  // namespace rebalancer::report
