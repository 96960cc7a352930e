#pragma once

#include "evaluation/destinations.h"
#include "evaluation/gain_rule.h"
#include "rebalancer/planner/hold.h"
#include "rebalancer/scheduler/forecast.h"

namespace rebalancer::planner {

// A move that was predicted and found wanting.
struct Miss {
  const scheduler::Scheduler& scheduler;
  const scheduler::Incoming& incoming;
  const scheduler::Forecast& forecast;
  const GainRule& gain_rule;
  const Destinations& destinations;
  double chance_of_gain = 0;
};

// The words can take longer than the prediction did, and are no use for a hold that is not shown.
enum class Detail : uint8_t { kInWords, kReasonOnly };

// Puts into an operator's words why the pod would not land somewhere better.
Hold Diagnose(const Miss& miss, Detail detail);
// The same for a pod that fits somewhere, but on no node that would be a gain.
Hold DiagnoseNoBetterNode(const Miss& miss, Detail detail);

}  // namespace rebalancer::planner
