#pragma once

#include <iosfwd>
#include <string>

#include "digest.h"
#include "rebalancer/report/tree.h"

namespace rebalancer::report {

void DescribePlan(const Digest& digest, Tree& tree);
void DescribeMove(const planner::Move& move, Tree& tree);
void DescribeHold(const planner::Hold& hold, Tree& tree);
// Does nothing for null.
void DescribeAftermath(const analysis::Aftermath* aftermath, Tree& tree);

// These two do nothing without ConsolidateNodes or MakeRoomForPendingPods.
void DescribePacking(const Digest& digest, Tree& tree);
void PrintPacking(const Digest& digest, const Style& style, std::ostream& out);
std::vector<std::string> SummarizePacking(const analysis::CycleReport& cycle);

void PrintPlan(const Digest& digest, const Style& style, std::ostream& out);
void PrintSummary(const Digest& digest, const Style& style, std::ostream& out);
void PrintRisks(const Digest& digest, const Style& style, std::ostream& out);
void PrintAftermath(const analysis::Aftermath* aftermath, const Style& style, std::ostream& out);

Status WritePage(const Digest& digest, std::ostream& out);

// "the spread over zones", or the strategy's name for a clean-up.
std::string PurposeOf(const planner::Move& move);
// "node-1 (or 2 others)".
std::string DestinationOf(const planner::Move& move);
std::string Percent(double chance);
// "a, b, c, d and 5 more".
std::string Several(const std::vector<std::string_view>& names, const Style& style);

}  // namespace rebalancer::report
