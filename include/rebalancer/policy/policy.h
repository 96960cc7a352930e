#pragma once

#include <bitset>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rebalancer/base/status.h"
#include "rebalancer/base/time.h"
#include "rebalancer/planner/settings.h"

namespace rebalancer::policy {

// Hours of some weekdays in which we may evict. One whose end is not after its start runs past
// midnight, and belongs to the day on which it starts.
struct TimeWindow {
  std::bitset<7> days = 0b1111111;  // Monday is bit 0.
  std::chrono::minutes start{0};
  std::chrono::minutes end{0};
  std::string time_zone = "UTC";
};

// True too when there are no windows.
bool IsInside(const std::vector<TimeWindow>& windows, Time time);

// What only `run` and the memory read.
struct Pacing {
  bool paused = false;
  std::vector<TimeWindow> time_windows;
  // Moves whose workload has not recovered yet, across the cluster and across runs.
  uint32_t max_unready_replacements = 10;
  // How long an owner may take to create a replacement, and the scheduler to place it.
  Duration replacement_timeout = std::chrono::minutes(1);
  // How long a replacement may take to become Ready, over as many runs as that spans.
  Duration ready_timeout = std::chrono::minutes(30);
  // How long a replacement must stay Ready without a restart, for its workload to have recovered.
  Duration probation = std::chrono::seconds(30);
  // A workload's first back-off. Each further one doubles, up to the second.
  Duration back_off = std::chrono::hours(1);
  Duration max_back_off = std::chrono::hours(24 * 7);
  // How long a workload rests after a move for measured usage.
  Duration usage_cool_down = std::chrono::minutes(30);
  bool eviction_failure_events = false;
};

struct PrometheusProvider {
  struct Secret {
    std::string ns;
    std::string name;
  };

  std::string url;
  std::optional<Secret> token_secret;  // Unset: the service account's token.
};

struct MetricsProviders {
  bool kubernetes_metrics = false;
  std::optional<PrometheusProvider> prometheus;
};

struct Policy {
  planner::Settings settings;
  Pacing pacing;
  MetricsProviders metrics;
  std::vector<std::string> warnings;
};

struct PolicySource {
  std::string policy_file;  // Empty: the built-in policy.
  // A KubeSchedulerConfiguration file or the name of a preset. It overrides the policy's own.
  std::string scheduler_config;
};

// InvalidArgument lists every mistake, one a line.
Result<Policy> LoadPolicy(const PolicySource& source);

// The same for text. `name` stands for it in messages.
Result<Policy> ParsePolicy(std::string_view text, std::string name);

}  // namespace rebalancer::policy
