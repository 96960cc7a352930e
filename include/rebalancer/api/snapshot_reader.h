#pragma once

#include <bitset>
#include <span>
#include <string>
#include <string_view>

#include "rebalancer/api/object.h"
#include "rebalancer/api/origin.h"
#include "rebalancer/base/status.h"

namespace rebalancer::api {

struct SnapshotSummary {
  Origin origin;              // Empty unless `own_snapshot`.
  bool own_snapshot = false;  // Written by `rebalancer snapshot`.
  // Indexed by Kind: there was an object of that kind or a typed list of it, even an empty one, or
  // our own snapshot says that it was listed.
  std::bitset<kKindCount> seen;

  bool Saw(Kind kind) const { return seen[static_cast<size_t>(kind)]; }
};

// Streams JSON or YAML files, plain or gzip, in order; "-" is standard input. Kinds that we do not
// read are skipped, and repeated objects are passed on. Objects reach the sink while the files are
// read, so a caller must discard them on failure. docs/snapshots.md gives formats and limits.
Result<SnapshotSummary> ReadSnapshots(std::span<const std::string> paths, const ObjectSink& sink);

// The same for uncompressed text in memory.
Result<SnapshotSummary> ReadSnapshotText(std::string_view text, const ObjectSink& sink);

}  // namespace rebalancer::api
