#include "placement.h"

#include <algorithm>
#include <vector>

#include <absl/strings/ascii.h>
#include <fmt/format.h>

namespace rebalancer::report {
namespace {

// More than this many counts do not fit a column.
constexpr size_t kMostCounts = 8;

// The length of "eu-west-1" among "eu-west-1a" and "eu-west-1b". It cuts no word or number in two.
size_t SharedPrefix(const std::string& first, const std::string& last) {
  size_t length = std::ranges::mismatch(first, last).in1 - first.begin();
  const auto can_cut = [&] {
    if (length == first.size() || !absl::ascii_isascii(first[length - 1])) return false;
    const char before = first[length - 1];
    return !absl::ascii_isalnum(before) ||
           (absl::ascii_isdigit(before) != absl::ascii_isdigit(first[length]) &&
            absl::ascii_isdigit(before) != absl::ascii_isdigit(last[length]));
  };
  while (length > 0 && !can_cut()) --length;
  return length;
}

// `counts` fall. Where there are many, a run of equal ones is written "2x40".
std::string Falling(const std::vector<int32_t>& counts) {
  if (counts.size() <= kMostCounts) return fmt::format("{}", fmt::join(counts, "/"));
  std::vector<std::string> runs;
  for (auto run = counts.begin(); run != counts.end();) {
    const auto end = std::upper_bound(run, counts.end(), *run, std::greater());
    runs.push_back(end - run == 1 ? std::to_string(*run) : fmt::format("{}x{}", *run, end - run));
    run = end;
  }
  return fmt::format("{}", fmt::join(runs, "/"));
}

}  // namespace

PlacementColumn::PlacementColumn(const Digest& digest) : cycle_(digest.cycle) {
  for (const analysis::Balance* balance : {&cycle_.before, &cycle_.after}) {
    for (const analysis::NodeBalance& node : balance->node_loads)
      zones_.insert(balance->zones[node.zone]);
  }
  if (zones_.size() < 2) {
    heading_ = "BY NODE";
  } else if (zones_.size() > kMostCounts) {
    heading_ = "ZONES, FULLEST FIRST";
  } else {
    const size_t prefix = SharedPrefix(*zones_.upper_bound(""), *zones_.rbegin());
    std::vector<std::string> names;
    names.reserve(zones_.size());
    for (const std::string& zone : zones_)
      names.push_back(zone.empty() ? "none" : zone.substr(prefix));
    heading_ = fmt::format("ZONES {}", fmt::join(names, "/"));
  }
}

std::string PlacementColumn::ByZone(const analysis::WorkloadBalance& workload,
                                    const analysis::Balance& balance) const {
  if (zones_.size() < 2) return Falling(workload.by_node);
  std::vector<int32_t> counts;
  for (const std::string& zone : zones_) {
    const size_t index = std::ranges::find(balance.zones, zone) - balance.zones.begin();
    counts.push_back(index < workload.by_zone.size() ? workload.by_zone[index] : 0);
  }
  if (counts.size() > kMostCounts) std::ranges::sort(counts, std::greater());
  return Falling(counts);
}

std::string PlacementColumn::After(const WorkloadDigest& workload) const {
  return workload.after != nullptr ? ByZone(*workload.after, cycle_.after) : "none";
}

std::string PlacementColumn::Change(const WorkloadDigest& workload) const {
  if (workload.before == nullptr) return "-";
  const std::string before = ByZone(*workload.before, cycle_.before);
  const std::string after = After(workload);
  if (before != after || workload.before->by_node == workload.after->by_node)
    return before + " -> " + after;
  return fmt::format("nodes {} -> {}", Falling(workload.before->by_node),
                     Falling(workload.after->by_node));
}

}  // namespace rebalancer::report
