#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "options.h"
#include "rebalancer/controller/dry_run.h"

namespace rebalancer::cli {

// Reports the policy's warnings. A mistake in it is bad usage.
Result<policy::Policy> LoadPolicy(const Options& options);

// What `plan` and `explain` work on, after any what-if.
struct Model {
  policy::Policy policy;
  controller::Reading reading;
  planner::Circumstances circumstances;
  std::optional<analysis::Aftermath> aftermath;
  std::unique_ptr<cluster::Cluster> cluster;
  std::vector<std::string> notices;

  const analysis::Aftermath* what_if() const { return aftermath ? &*aftermath : nullptr; }
};

// Freeing 150,000 pods one by one takes time, and the process is about to end.
struct LeaveToTheSystem {
  void operator()(Model* model) const;
};
using ModelPointer = std::unique_ptr<Model, LeaveToTheSystem>;

Result<ModelPointer> LoadModel(const Options& options, const Cancellation& cancellation);

// Plans the model, which is left as it would be afterwards.
analysis::CycleReport PlanModel(Model& model);

}  // namespace rebalancer::cli
