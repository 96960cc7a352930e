#pragma once

#include <memory>
#include <optional>
#include <string>

#include "events.h"
#include "last_plan.h"
#include "leadership.h"
#include "memory_store.h"
#include "metrics.h"
#include "rebalancer/controller/memory.h"
#include "rebalancer/controller/mirror.h"
#include "rebalancer/controller/run.h"

namespace rebalancer::controller {

// What the cycles of one process share.
struct Session {
  const RunOptions& options;
  const Cancellation& cancellation;
  std::shared_ptr<kube::Credentials> credentials;
  policy::Policy policy;
  Metrics& metrics;
  kube::ApiClient client{credentials, cancellation};
  Leadership lease{credentials, options.lease, cancellation};
  Events events{client};
  MemoryStore memory_store{options.state_namespace};
  std::unique_ptr<Mirror> mirror;
  Memory memory;
  // What the ConfigMap holds. Where it cannot be written, `memory` lives on in this process alone.
  Memory stored_memory;
  Memory others_memory;
  bool paused = false;
  bool pause_is_unreadable = false;
  std::optional<LastPlan> last_plan;

  // Reads the ConfigMap, and keeps what we have not been able to write.
  Status Recollect();
  // Writes it if anything has changed. `through` lets that outlast a cancellation.
  Status Remember(kube::ApiClient& through);
};

}  // namespace rebalancer::controller
