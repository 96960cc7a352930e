#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "utilization.h"

namespace rebalancer::strategies {

enum class UsageSource : uint8_t {
  kRequests,
  kKubernetesMetrics,  // For CPU and memory. Other resources still go by requests.
  kPrometheus,
  kNothing,
};

// How much of each resource nodes and pods use. Measurements are taken once, before a run, so this
// adds to them the moves made since.
class UsageEstimate {
 public:
  UsageEstimate(std::vector<std::string> resources, UsageSource source, std::string query);

  // Comes first, and again after a rebuild.
  void Attach(const Context& context);
  void Moved(const Context& context, const cluster::Pod& pod, cluster::NodeId to);
  void MoveWithdrawn(const Context& context, const cluster::PodRecord& pod);

  UsageSource source() const { return source_; }
  bool Has(cluster::NodeId node, size_t resource) const { return meter_.Has(node, resource); }
  bool Knows(cluster::NodeId node) const { return known_.Contains(node); }
  // Unset for a pod that was not measured. Prometheus measures none, so there it is 0.
  std::optional<Amounts> Of(const Context& context, const cluster::Pod& pod) const;
  double Percent(cluster::NodeId node, size_t resource, double added = 0) const {
    const double used =
        measures_[resource] ? measured_[node][resource] : meter_.RequestedOn(node)[resource];
    return meter_.Percent(node, resource, used + added);
  }
  // What must be added to the pod's node to count it again, once it has been lifted out.
  Amounts LiftedWith(const cluster::Pod& pod) const;

 private:
  std::optional<Amounts> Measurement(const Usage& usage, const std::string& node) const;

  Meter meter_;
  UsageSource source_;
  std::string query_;
  std::vector<bool> measures_;  // By resource: it does not go by requests.
  cluster::NodeSet known_;
  std::vector<Amounts> measured_;            // By node.
  std::map<std::string, Amounts> adjusted_;  // By name, to outlast a rebuild.
  // By the moved pod's uid: what its move added to which nodes.
  std::map<std::string, std::map<std::string, Amounts>> shifts_;
};

}  // namespace rebalancer::strategies
