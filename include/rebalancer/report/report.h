#pragma once

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <span>
#include <string>

#include "rebalancer/base/status.h"
#include "rebalancer/controller/cycle_report.h"
#include "rebalancer/planner/explanation.h"
#include "rebalancer/planner/what_if.h"
#include "rebalancer/strategies/strategy.h"

// The caller checks the stream. These fail only for text that the format cannot hold.
namespace rebalancer::report {

enum class Format : uint8_t { kTable, kJson, kYaml, kHtml };

struct Style {
  Format format = Format::kTable;
  // For tables.
  bool colour = false;
  bool every_row = false;
};

struct PlanView {
  const controller::CycleReport& cycle;
  strategies::Scope focus;  // The workloads to show.
  const planner::Aftermath* what_if = nullptr;
};

Status WritePlan(const PlanView& plan, const Style& style, std::ostream& out);

// Neither comes as HTML.
Status WritePod(const planner::Explanation& explanation, const planner::Aftermath* what_if,
                const Style& style, std::ostream& out);
// `plan` must cover no other workload than that of `pods`.
Status WriteWorkload(std::span<const cluster::Shared<cluster::PodRecord>> pods,
                     const PlanView& plan, const Style& style, std::ostream& out);

}  // namespace rebalancer::report
