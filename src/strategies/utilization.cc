#include "utilization.h"

#include <algorithm>
#include <map>

namespace rebalancer::strategies {
namespace {

bool IsResourceName(std::string_view name) {
  return name == "cpu" || name == "memory" || name == "pods" || name == "ephemeral-storage" ||
         name == kMetricResource || name.starts_with("hugepages-") ||
         name.find('/') != std::string_view::npos;
}

}  // namespace

Thresholds ReadThresholds(const document::Value& value) {
  std::map<std::string, double> sorted;
  for (const auto& [name, percent] : value.Entries()) {
    sorted[name] = percent.Double(0, 100).value_or(0);
    if (!IsResourceName(name))
      percent.Warn("no node has such a resource; the usual ones are cpu, memory and pods");
  }
  if (value.type() == document::Type::kMap && sorted.empty())
    value.Error("give a percentage for at least one resource");
  Thresholds thresholds;
  for (const auto& [name, percent] : sorted) {
    thresholds.resources.push_back(name);
    thresholds.percents.push_back(percent);
  }
  return thresholds;
}

void ReadEvictableNamespaces(const document::Value& args, Scope& scope) {
  const document::Value namespaces = args["evictableNamespaces"];
  scope.excluded_namespaces = namespaces["exclude"].Strings();
  if (!namespaces["include"].Strings().empty())
    namespaces["include"].Error("only exclude is supported here");
}

void Meter::Attach(const cluster::Cluster& cluster) {
  cluster_ = &cluster;
  const cluster::NodeIndex& nodes = cluster.nodes();
  capacities_.clear();
  for (cluster::NodeId node = 0; node < nodes.size(); ++node) {
    for (const std::string& name : resources_) {
      const int64_t capacity = name == kMetricResource ? 1
                               : name == "pods"        ? nodes[node].max_pods
                                                       : nodes[node].allocatable.Of(name);
      capacities_.push_back(static_cast<double>(capacity));
    }
  }
  requested_.assign(capacities_.size(), 0);
  versions_.assign(nodes.size(), 0);
}

double Meter::Request(const cluster::Pod& pod, size_t resource) const {
  const std::string& name = resources_[resource];
  return name == "pods" ? 1 : static_cast<double>(pod.spec().resources.footprint.requests.Of(name));
}

Amounts Meter::RequestsOf(const cluster::Pod& pod) const {
  Amounts requests(resources_.size());
  for (size_t i = 0; i < requests.size(); ++i) requests[i] = Request(pod, i);
  return requests;
}

void Meter::AddUp(cluster::NodeId node, std::span<double> sums) const {
  versions_[node] = cluster_->load_versions()[node];
  std::ranges::fill(sums, 0);
  for (const cluster::Pod* pod : cluster_->load(node).pods) {
    if (!pod->live()) continue;
    for (size_t i = 0; i < sums.size(); ++i) sums[i] += Request(*pod, i);
  }
}

}  // namespace rebalancer::strategies
