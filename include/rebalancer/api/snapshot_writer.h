#pragma once

#include <cstdint>
#include <iosfwd>
#include <memory>

#include "rebalancer/api/object.h"
#include "rebalancer/api/origin.h"
#include "rebalancer/base/status.h"

namespace rebalancer::api {

enum class SnapshotFormat : uint8_t { kJson, kYaml };

// Writes a Kubernetes `List`, object by object. `out` must outlive the writer. Readers refuse the
// output until Finish has been called, so an abandoned snapshot cannot pass for a whole one.
class SnapshotWriter {
 public:
  SnapshotWriter(std::ostream& out, SnapshotFormat format);
  ~SnapshotWriter();

  void Write(const Object& object);
  // Records the origin as the last item and flushes. Reports any write that failed.
  Status Finish(const Origin& origin);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace rebalancer::api
