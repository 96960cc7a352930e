#include <algorithm>
#include <limits>
#include <map>
#include <set>

#include <fmt/format.h>

#include "rebalancer/api/annotations.h"
#include "rebalancer/strategies/arguments.h"
#include "usage_estimate.h"

namespace rebalancer::strategies {
namespace {

struct ReliefOptions {
  Thresholds low;
  Thresholds target;
  bool from_mean = false;
  int64_t spare_nodes = 0;
  std::optional<int64_t> moves_per_node;
  UsageSource source = UsageSource::kRequests;
  std::string query;
};

UsageSource ReadUsageSource(const document::Value& metrics) {
  const document::Value source = metrics["source"];
  const bool legacy = metrics["metricsServer"].Bool().value_or(false);
  const std::optional<size_t> chosen =
      source.String() == "" ? std::nullopt : source.OneOf({"KubernetesMetrics", "Prometheus"});
  if (legacy && chosen) metrics.Error("give source or metricsServer, not both");
  if (chosen == 0 && metrics["prometheus"].IsPresent())
    metrics["prometheus"].Error("is not allowed with source KubernetesMetrics");
  if (chosen == 1) return UsageSource::kPrometheus;
  if (legacy || chosen) return UsageSource::kKubernetesMetrics;
  if (!metrics.IsPresent()) return UsageSource::kRequests;
  // Upstream fails every cycle on this. Going by requests would start evictions nobody has seen.
  metrics.Warn("names no source, so the strategy does nothing; leave it out to go by requests");
  return UsageSource::kNothing;
}

ReliefOptions ReadReliefOptions(const document::Value& args) {
  const document::Value metrics = args["metricsUtilization"];
  ReliefOptions options = {
      .low = ReadThresholds(args["thresholds"].Required()),
      .target = ReadThresholds(args["targetThresholds"].Required()),
      .from_mean = args["useDeviationThresholds"].Bool().value_or(false),
      .spare_nodes = args["numberOfNodes"].Int().value_or(0),
      .moves_per_node = args["evictionLimits"]["node"].Int(0),
      .source = ReadUsageSource(metrics),
      .query = metrics["prometheus"]["query"].String().value_or(""),
  };
  const std::vector<std::string>& resources = options.low.resources;
  if (options.source == UsageSource::kPrometheus) {
    if (options.query.empty()) metrics.Error("source Prometheus needs prometheus.query");
    if (resources.size() != 1 || resources.front() != kMetricResource)
      args["thresholds"].Error("with source Prometheus, the only key must be MetricResource");
    options.moves_per_node = options.moves_per_node.value_or(1);
  } else if (std::ranges::count(resources, kMetricResource) > 0) {
    args["thresholds"].Warn("MetricResource has no effect without source Prometheus");
  }
  if (resources.empty() || options.target.resources.empty()) return options;
  if (resources != options.target.resources) {
    args["targetThresholds"].Error("must name the same resources as thresholds");
    return options;
  }
  for (size_t i = 0; i < resources.size(); ++i) {
    if (!options.from_mean && options.low.percents[i] > options.target.percents[i])
      args["thresholds"].Error(fmt::format("{} is above its targetThresholds value", resources[i]));
  }
  return options;
}

// Lowest priority first, then by QoS class, then from the fullest node, then the largest pod.
int64_t ReliefUrgency(const cluster::Pod& pod, double excess_percent, double own_percent) {
  int64_t urgency = int64_t{std::numeric_limits<int32_t>::max()} - pod.spec().priority;
  urgency = urgency * 3 + 2 - static_cast<int64_t>(pod.spec().resources.qos);
  urgency = urgency * 2 + (pod.record->Annotation(api::annotation::kPreferNoEviction) ? 0 : 1);
  for (const double percent : {excess_percent, own_percent})
    urgency = urgency * 1024 + static_cast<int64_t>(std::min(percent, 100.0) * 10);
  return urgency;
}

// Moves pods from nodes above the target to underused nodes that stay within it.
class LowNodeUtilization : public Strategy {
 public:
  explicit LowNodeUtilization(const ReliefOptions& options)
      : options_(options), usage_(options.low.resources, options.source, options.query) {}

  void Survey(const Context& context) override {
    usage_.Attach(context);
    const Amounts low = Bounds(context, options_.low.percents, -1);
    // Among nodes of different sizes, moves shift the mean. A target that stands in the end
    // ensures that the run does end.
    constexpr int kMostTargets = 16;
    Amounts target = Bounds(context, options_.target.percents, 1);
    if (target != target_ && targets_set_ < kMostTargets) {
      target_ = std::move(target);
      ++targets_set_;
    }
    const cluster::NodeIndex& nodes = context.cluster.nodes();
    receivers_ = cluster::NodeSet::None(nodes.size());
    context.visible.ForEach([&](cluster::NodeId node) {
      if (!usage_.Knows(node) || nodes[node].cordoned) return;
      if (IsWithin(node, low)) once_underused_.insert(nodes.NameOf(node));
      if (once_underused_.contains(nodes.NameOf(node))) receivers_.Add(node);
    });
    active_ = static_cast<int64_t>(receivers_.Count()) > std::max<int64_t>(options_.spare_nodes, 0);
  }

  void Propose(const Context& context, const cluster::Workload& workload,
               std::vector<Proposal>& proposals) const override {
    if (!active_ || workload.traits->one_on_each_node) return;
    for (const cluster::Pod* pod : workload.pods) {
      if (!pod->live() || !MayGive(context, pod->node) || IsWithin(pod->node, target_)) continue;
      const std::optional<Amounts> uses = usage_.Of(context, *pod);
      const double excess = uses ? Excess(pod->node, *uses, {}) : 0;
      if (excess <= 0) continue;
      const double own = Excess(pod->node, *uses, *uses) - excess;
      proposals.push_back({pod, Measure::kOverusedNodes, ReliefUrgency(*pod, excess, own)});
    }
  }

  void AddCosts(const Context& context, const cluster::Pod& pod,
                std::vector<PlacementCost>& costs) const override {
    // One strategy's relief must not pay for another's overload, where profiles have several.
    constexpr int64_t kOverload = 1000;
    const Amounts uses = usage_.Of(context, pod).value_or(usage_.LiftedWith(pod));
    const bool relieves =
        active_ && MayGive(context, pod.node) && Excess(pod.node, uses, usage_.LiftedWith(pod)) > 0;
    costs.push_back({Measure::kOverusedNodes,
                     [this, origin = pod.node, uses, relieves](cluster::NodeId node) -> int64_t {
                       if (node == origin || !usage_.Knows(node)) return 0;
                       if (Excess(node, uses, uses) > 0) return kOverload;
                       return relieves && receivers_.Contains(node) && IsWithin(node, target_) ? -1
                                                                                               : 0;
                     },
                     &receivers_});
  }

  void Moved(const Context& context, const cluster::Pod& pod, cluster::NodeId to) override {
    usage_.Moved(context, pod, to);
    if (options_.moves_per_node && pod.live())
      moves_from_[context.cluster.nodes().NameOf(pod.node)].insert(pod.record->uid);
  }

  void MoveWithdrawn(const Context& context, const cluster::PodRecord& pod) override {
    usage_.MoveWithdrawn(context, pod);
    if (options_.moves_per_node) moves_from_[*pod.node_name].erase(pod.uid);
  }

 private:
  // Thresholds as they stand, or as offsets from the mean of the nodes.
  Amounts Bounds(const Context& context, Amounts percents, int direction) const {
    if (!options_.from_mean) return percents;
    for (size_t i = 0; i < percents.size(); ++i) {
      double sum = 0;
      double count = 0;
      context.visible.ForEach([&](cluster::NodeId node) {
        if (!usage_.Knows(node) || !usage_.Has(node, i)) return;
        sum += usage_.Percent(node, i);
        ++count;
      });
      percents[i] = std::clamp(sum / std::max(count, 1.0) + direction * percents[i], 0.0, 100.0);
    }
    return percents;
  }

  bool IsWithin(cluster::NodeId node, const Amounts& bounds) const {
    for (size_t i = 0; i < bounds.size(); ++i) {
      if (usage_.Percent(node, i) > bounds[i]) return false;
    }
    return true;
  }

  // How far the node, with `added`, is above the target in a resource that the pod `uses`.
  double Excess(cluster::NodeId node, const Amounts& uses, const Amounts& added) const {
    double excess = 0;
    for (size_t i = 0; i < uses.size(); ++i) {
      if (uses[i] <= 0 && usage_.source() != UsageSource::kPrometheus) continue;
      excess = std::max(excess, usage_.Percent(node, i, added.empty() ? 0 : added[i]) - target_[i]);
    }
    return excess;
  }

  bool MayGive(const Context& context, cluster::NodeId node) const {
    if (!usage_.Knows(node)) return false;
    // Such a node is overused by our estimate alone.
    if (receivers_.Contains(node) && options_.source != UsageSource::kRequests) return false;
    if (!options_.moves_per_node) return true;
    const auto made = moves_from_.find(context.cluster.nodes().NameOf(node));
    return (made == moves_from_.end() ? 0 : std::ssize(made->second)) < *options_.moves_per_node;
  }

  ReliefOptions options_;
  UsageEstimate usage_;
  Amounts target_;
  int targets_set_ = 0;
  // A node that was underused at any point of the run is filled up to the target.
  std::set<std::string> once_underused_;
  cluster::NodeSet receivers_;
  bool active_ = false;
  std::map<std::string, std::set<std::string>> moves_from_;  // The pods' uids, by node.
};

}  // namespace

void ParseLowNodeUtilization(const document::Value& args, StrategyConfig& config) {
  ReadEvictableNamespaces(args, config.scope);
  const ReliefOptions options = ReadReliefOptions(args);
  config.needs_kubernetes_metrics = options.source == UsageSource::kKubernetesMetrics;
  if (options.source == UsageSource::kPrometheus) config.prometheus_query = options.query;
  config.tendency = Tendency::kSpreads;
  config.make = CopiesOf(LowNodeUtilization(options));
}

}  // namespace rebalancer::strategies
