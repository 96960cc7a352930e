#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <string_view>

#include "rebalancer/analysis/cycle_report.h"
#include "rebalancer/base/status.h"
#include "rebalancer/kube/url.h"
#include "rebalancer/planner/plan.h"
#include "rebalancer/policy/policy.h"

namespace rebalancer::controller {

// Prometheus metrics, ours and upstream's. Any thread may call Text.
class Metrics {
 public:
  Metrics();
  ~Metrics();

  // `result` is upstream's: "success", "error" or "background".
  void CountEviction(const planner::Move& move, const std::string& result);
  void CountOutcome(analysis::Outcome outcome);
  void CountPrediction(bool hit);
  void CountSteeredLanding(bool hit);
  void CountCycle(const analysis::CycleReport& report, const policy::Policy& policy,
                  std::chrono::duration<double> took);
  void CountCycleResult(const Status& result);
  void SetPolicyValid(bool valid);
  void SetLeading(bool leading);

  std::string Text() const;
  Status Push(const kube::Url& pushgateway) const;

 private:
  struct Families;

  std::unique_ptr<Families> families_;
};

}  // namespace rebalancer::controller
