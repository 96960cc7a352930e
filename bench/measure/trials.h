#pragma once

#include <optional>
#include <string>

#include "measure/stage.h"
#include "measure/stopwatch.h"

// Each trial prints its rows of the one table, as soon as it has them.
namespace rebalancer::bench {

struct Bench {
  Stage& stage;
  std::string cluster;  // For the first column.
  int repeats;

  void PrintRow(const std::string& what, const std::optional<Cost>& cost,
                const std::string& result = "") const;
};

// The built-in policy without probation, and that with steering.
inline constexpr const char* kAtFullSpeed = "no probation";
inline constexpr const char* kSteered = "steered";

void PrintHeading();
std::string OurBinary();
// A file under bench/policies, or kAtFullSpeed or kSteered.
std::string PolicyFlag(const std::string& name);

// `plan` and a bare download of the pod list, in turns. An empty policy is the built-in one.
Cost TryPlan(const Bench& bench, const std::string& policy);
void TryUpstream(const Bench& bench, const std::string& binary, const Cost& ours);
// What gzip does to the time and size of the pod list.
void TryGzip(const Bench& bench);
// The controller's first and later cycles, while nothing changes.
void TryCycles(const Bench& bench);
// Real evictions; needs Controllers::kRun.
void TryRun(const Bench& bench, const std::string& policy);
// Every command that reads, through every input and in every format.
void TryCommands(const Bench& bench);

}  // namespace rebalancer::bench
