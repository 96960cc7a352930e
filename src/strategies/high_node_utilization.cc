#include <algorithm>
#include <utility>

#include "rebalancer/strategies/arguments.h"
#include "utilization.h"

namespace rebalancer::strategies {
namespace {

// Empties underused nodes onto the others, so that an autoscaler can remove them.
class HighNodeUtilization : public Strategy {
 public:
  explicit HighNodeUtilization(const document::Value& args)
      : thresholds_(ReadThresholds(args["thresholds"].Required())),
        spare_nodes_(args["numberOfNodes"].Int().value_or(0)),
        meter_(thresholds_.resources) {
    for (const document::Value& mode : args["evictionModes"].Items()) {
      if (mode.Required().OneOf({"OnlyThresholdingResources"})) only_thresholding_ = true;
    }
  }

  void Survey(const Context& context) override { meter_.Attach(context.cluster); }

  void AddCosts(const Context& /*context*/, const cluster::Pod& pod,
                std::vector<PlacementCost>& costs) const override {
    if (!Drains(pod)) return;
    // Another node is judged without the pod: filling an empty one would free nothing.
    costs.push_back(
        {Measure::kUnderusedNodes,
         [this, origin = pod.node, at_home = IsUnderused(pod.node, meter_.RequestsOf(pod))](
             cluster::NodeId node) -> int64_t {
           return (node == origin ? at_home : IsUnderused(node)) ? 1 : 0;
         }});
  }

  std::vector<cluster::NodeId> NodesToEmpty(const Context& context) const override {
    std::vector<std::pair<double, cluster::NodeId>> underused;
    bool has_destination = false;
    context.visible.ForEach([&](cluster::NodeId node) {
      if (IsUnderused(node)) {
        underused.emplace_back(Fullness(node), node);
      } else if (!context.cluster.nodes()[node].cordoned) {
        has_destination = true;
      }
    });
    if (!has_destination || std::ssize(underused) <= spare_nodes_) return {};
    std::ranges::sort(underused);
    std::vector<cluster::NodeId> nodes;
    nodes.reserve(underused.size());
    for (const auto& [fullness, node] : underused) nodes.push_back(node);
    return nodes;
  }

  bool Drains(const cluster::Pod& pod) const override {
    return !only_thresholding_ ||
           std::ranges::any_of(thresholds_.resources, [&](const std::string& name) {
             return pod.spec().resources.demand.requests.Of(name) > 0;
           });
  }

 private:
  bool IsUnderused(cluster::NodeId node, std::span<const double> added = {}) const {
    const std::span<const double> used = meter_.RequestedOn(node);
    for (size_t i = 0; i < used.size(); ++i) {
      const double amount = used[i] + (added.empty() ? 0 : added[i]);
      if (meter_.Percent(node, i, amount) > thresholds_.percents[i]) return false;
    }
    return meter_.HasAny(node);
  }

  double Fullness(cluster::NodeId node) const {
    const std::span<const double> used = meter_.RequestedOn(node);
    double sum = 0;
    for (size_t i = 0; i < used.size(); ++i) sum += meter_.Percent(node, i, used[i]);
    return sum;
  }

  Thresholds thresholds_;
  int64_t spare_nodes_;
  bool only_thresholding_ = false;
  Meter meter_;
};

}  // namespace

void ParseHighNodeUtilization(const document::Value& args, StrategyConfig& config) {
  ReadEvictableNamespaces(args, config.scope);
  config.tendency = Tendency::kPacks;
  config.make = CopiesOf(HighNodeUtilization(args));
}

}  // namespace rebalancer::strategies
