#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "rebalancer/analysis/cycle_report.h"
#include "rebalancer/base/cancellation.h"
#include "rebalancer/base/status.h"
#include "rebalancer/controller/dry_run.h"
#include "rebalancer/kube/credentials.h"
#include "rebalancer/kube/http_server.h"
#include "rebalancer/policy/policy.h"

namespace rebalancer::controller {

struct LeaseOptions {
  // Otherwise we take it where we may, and go on without it where we may not.
  bool required = false;
  std::string ns = kDefaultStateNamespace;
  std::string name = "rebalancer";
  Duration duration = std::chrono::seconds(15);
  Duration renew_deadline = std::chrono::seconds(10);
  Duration retry_period = std::chrono::seconds(2);
};

struct RunOptions {
  policy::PolicySource policy;
  strategies::Scope focus;
  Duration timeout = std::chrono::minutes(10);  // For one cycle.
  std::optional<Duration> interval;             // Start to start. Unset: one cycle.
  bool dry_run = false;                         // Each cycle is a plan; nothing is written.
  bool background_evictions = false;            // The feature gate EvictionsInBackground.
  LeaseOptions lease;
  std::optional<std::string> state_namespace;  // Unset: wherever an install keeps its state.
  std::optional<kube::ServerOptions> server;   // For /healthz and /metrics.
  bool serve_metrics = true;
  std::string pushgateway_url;
};

// Rebalances once, or every interval until cancelled. `policy` was loaded from options.policy, and
// is loaded again before each later cycle. `on_cycle` is called for a cycle that fails midway too.
// Cancellation is no error.
Status Run(const std::shared_ptr<kube::Credentials>& credentials, policy::Policy policy,
           const RunOptions& options, const Cancellation& cancellation,
           const std::function<void(const analysis::CycleReport&)>& on_cycle);

}  // namespace rebalancer::controller
