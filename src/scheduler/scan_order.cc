#include "scan_order.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <string_view>
#include <utility>

namespace rebalancer::scheduler {
namespace {

std::string_view LabelOr(const cluster::NodeRecord& node, std::string_view key,
                         std::string_view fallback) {
  const std::string* value = api::Find(node.labels, key);
  if (value == nullptr) value = api::Find(node.labels, fallback);
  return value != nullptr ? std::string_view(*value) : "";
}

ScanOrder InterleaveZones(const cluster::NodeIndex& nodes, ScanOrder learned) {
  struct Zone {
    size_t position;
    size_t nodes = 0;
  };
  std::map<std::pair<std::string_view, std::string_view>, Zone> zones;
  std::vector<std::pair<size_t, size_t>> turn(nodes.size());
  for (const cluster::NodeId node : learned) {
    const std::pair name(LabelOr(nodes[node], cluster::kLegacyRegionKey, cluster::kRegionKey),
                         LabelOr(nodes[node], cluster::kLegacyZoneKey, cluster::kZoneKey));
    Zone& zone = zones.try_emplace(name, Zone{zones.size()}).first->second;
    turn[node] = {zone.nodes++, zone.position};
  }
  std::ranges::sort(learned, {}, [&](cluster::NodeId node) { return turn[node]; });
  return learned;
}

}  // namespace

size_t SampleSize(size_t nodes, int32_t percentage_of_nodes_to_score) {
  constexpr size_t kFewest = 100;
  const int64_t percentage = percentage_of_nodes_to_score > 0
                                 ? percentage_of_nodes_to_score
                                 : std::max<int64_t>(5, 50 - static_cast<int64_t>(nodes / 125));
  return std::max(kFewest, nodes * percentage / 100);
}

std::vector<ScanOrder> PlausibleScanOrders(const cluster::NodeIndex& nodes) {
  ScanOrder learned(nodes.size());
  std::iota(learned.begin(), learned.end(), 0);
  std::vector<ScanOrder> orders = {InterleaveZones(nodes, learned)};
  std::ranges::stable_sort(learned, {}, [&](cluster::NodeId node) { return nodes[node].created; });
  ScanOrder by_age = InterleaveZones(nodes, std::move(learned));
  if (by_age != orders.front()) orders.push_back(std::move(by_age));
  return orders;
}

}  // namespace rebalancer::scheduler
