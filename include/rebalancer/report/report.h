#pragma once

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <span>
#include <string>

#include "rebalancer/analysis/cycle_report.h"
#include "rebalancer/analysis/explanation.h"
#include "rebalancer/analysis/what_if.h"
#include "rebalancer/base/status.h"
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
  const analysis::CycleReport& cycle;
  strategies::Scope focus;  // The workloads to show.
  const analysis::Aftermath* what_if = nullptr;
};

Status WritePlan(const PlanView& plan, const Style& style, std::ostream& out);

// Neither comes as HTML.
Status WritePod(const analysis::Explanation& explanation, const analysis::Aftermath* what_if,
                const Style& style, std::ostream& out);
// `plan` must cover no other workload than that of `pods`.
Status WriteWorkload(std::span<const cluster::Shared<cluster::PodRecord>> pods,
                     const PlanView& plan, const Style& style, std::ostream& out);

}  // namespace rebalancer::report
