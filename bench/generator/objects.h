#pragma once

#include <functional>
#include <iosfwd>
#include <string>

#include "generator/layout.h"
#include "rebalancer/api/kind.h"
#include "rebalancer/api/snapshot_writer.h"

namespace rebalancer::bench {

// A whole object, as the API server would store it.
struct Manifest {
  api::Kind kind;
  std::string ns;
  std::string name;
  std::string json;
};

using ManifestSink = std::function<void(const Manifest&)>;

// Kind by kind, each in name order.
void ForEachManifest(const Layout& layout, const ManifestSink& sink);

// What `kubectl get -A --show-managed-fields` would print.
void WriteDump(const Layout& layout, api::SnapshotFormat format, std::ostream& out);

}  // namespace rebalancer::bench
