#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rebalancer/document/value.h"
#include "rebalancer/strategies/strategy.h"

namespace rebalancer::strategies {

// What the two utilisation strategies share.

// The one resource of a Prometheus query, of which every node has 1.
inline constexpr std::string_view kMetricResource = "MetricResource";

// One number for each resource of a Thresholds.
using Amounts = std::vector<double>;

struct Thresholds {
  std::vector<std::string> resources;  // Sorted.
  Amounts percents;
};

Thresholds ReadThresholds(const document::Value& value);
void ReadEvictableNamespaces(const document::Value& args, Scope& scope);

// Adds up requests, and relates amounts to what nodes can hold. Terminating pods do not count, or
// a node would look overused until its victims have stopped.
class Meter {
 public:
  explicit Meter(std::vector<std::string> resources) : resources_(std::move(resources)) {}

  // Comes first, and again after a rebuild.
  void Attach(const cluster::Cluster& cluster);

  const std::vector<std::string>& resources() const { return resources_; }
  Amounts RequestsOf(const cluster::Pod& pod) const;
  // Good until the node's pods change.
  std::span<const double> RequestedOn(cluster::NodeId node) const {
    const std::span sums(requested_.data() + node * resources_.size(), resources_.size());
    if (versions_[node] != cluster_->load_versions()[node]) AddUp(node, sums);
    return sums;
  }
  bool Has(cluster::NodeId node, size_t resource) const {
    return capacities_[node * resources_.size() + resource] > 0;
  }
  // A node that has none of the resources is not idle: we know nothing of its load.
  bool HasAny(cluster::NodeId node) const {
    for (size_t i = 0; i < resources_.size(); ++i) {
      if (Has(node, i)) return true;
    }
    return false;
  }
  // 0 on a node that has none of the resource.
  double Percent(cluster::NodeId node, size_t resource, double amount) const {
    const double capacity = capacities_[node * resources_.size() + resource];
    return capacity > 0 ? amount * 100 / capacity : 0;
  }

 private:
  double Request(const cluster::Pod& pod, size_t resource) const;
  void AddUp(cluster::NodeId node, std::span<double> sums) const;

  std::vector<std::string> resources_;
  const cluster::Cluster* cluster_ = nullptr;
  Amounts capacities_;  // By node, then by resource.
  mutable Amounts requested_;
  mutable std::vector<uint32_t> versions_;
};

}  // namespace rebalancer::strategies
