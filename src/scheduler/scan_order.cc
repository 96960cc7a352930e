#include "scan_order.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <random>
#include <string_view>
#include <tuple>
#include <utility>

namespace rebalancer::scheduler {
namespace {

constexpr size_t kSmallestSample = 100;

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

// Samples are made of whole blocks, so the order within one is free. This one puts nodes that score
// alike side by side.
void GroupWithinBlocks(const cluster::NodeIndex& nodes, ScanOrder& order, size_t blocks) {
  const std::vector<cluster::DomainId>& zone_of = nodes.TopologyOf(cluster::kZoneKey).domain_of;
  for (size_t i = 0; i < blocks; ++i) {
    std::ranges::sort(BlockOf(std::span(order), i, blocks), {}, [&](cluster::NodeId node) {
      return std::tuple(zone_of[node], nodes[node].allocatable.cpu, node);
    });
  }
}

std::vector<ScanOrder> GuessOrders(const cluster::NodeIndex& nodes) {
  ScanOrder by_name(nodes.size());
  std::iota(by_name.begin(), by_name.end(), 0);
  std::vector<ScanOrder> orders = {InterleaveZones(nodes, by_name)};
  const auto created = [&](cluster::NodeId node) { return nodes[node].created; };
  if (nodes.size() <= kSmallestSample || std::ranges::is_sorted(by_name, {}, created))
    return orders;

  // A prediction reads every node once for each order, so large clusters get fewer.
  const size_t count = std::clamp<size_t>(10'000 / nodes.size(), 2, 8);
  std::minstd_rand random;  // Unseeded, so that plans repeat.
  for (size_t i = 1; i < count; ++i) {
    ScanOrder learned = by_name;
    // Creation times are whole seconds, which leaves the order within a batch open.
    for (size_t j = 1; j < learned.size(); ++j) std::swap(learned[j], learned[random() % (j + 1)]);
    std::ranges::stable_sort(learned, {}, created);
    std::sort(learned.begin(), learned.begin() + std::ssize(learned) * (i - 1) / (count - 1));
    orders.push_back(InterleaveZones(nodes, std::move(learned)));
  }
  return orders;
}

}  // namespace

size_t SampleSize(size_t nodes, int32_t percentage_of_nodes_to_score) {
  const int64_t percentage = percentage_of_nodes_to_score > 0
                                 ? percentage_of_nodes_to_score
                                 : std::max<int64_t>(5, 50 - static_cast<int64_t>(nodes / 125));
  return std::max(kSmallestSample, nodes * percentage / 100);
}

std::vector<ScanOrder> PlausibleScanOrders(const cluster::NodeIndex& nodes) {
  std::vector<ScanOrder> orders = GuessOrders(nodes);
  for (ScanOrder& order : orders) GroupWithinBlocks(nodes, order, BlocksInEach(orders.size()));
  return orders;
}

}  // namespace rebalancer::scheduler
