#include "usage_estimate.h"

#include <algorithm>
#include <utility>

namespace rebalancer::strategies {

UsageEstimate::UsageEstimate(std::vector<std::string> resources, UsageSource source,
                             std::string query)
    : meter_(std::move(resources)), source_(source), query_(std::move(query)) {
  for (const std::string& name : meter_.resources()) {
    measures_.push_back(
        source == UsageSource::kPrometheus ||
        (source == UsageSource::kKubernetesMetrics && (name == "cpu" || name == "memory")));
  }
}

std::optional<Amounts> UsageEstimate::Measurement(const Usage& usage,
                                                  const std::string& node) const {
  if (source_ == UsageSource::kRequests) return Amounts();
  if (const auto found = adjusted_.find(node); found != adjusted_.end()) return found->second;
  if (source_ == UsageSource::kPrometheus) {
    const auto samples = usage.samples.find(query_);
    if (samples == usage.samples.end() || !samples->second.contains(node)) return std::nullopt;
    return Amounts(measures_.size(), samples->second.at(node));
  }
  const auto found = usage.nodes.find(node);
  if (source_ == UsageSource::kNothing || found == usage.nodes.end()) return std::nullopt;
  Amounts amounts;
  for (const std::string& name : meter_.resources())
    amounts.push_back(static_cast<double>(found->second.Of(name)));
  return amounts;
}

void UsageEstimate::Attach(const Context& context) {
  meter_.Attach(context.cluster);
  const cluster::NodeIndex& nodes = context.cluster.nodes();
  known_ = cluster::NodeSet::None(nodes.size());
  measured_.assign(nodes.size(), {});
  context.visible.ForEach([&](cluster::NodeId node) {
    if (!meter_.HasAny(node)) return;
    if (auto amounts = Measurement(context.usage, nodes.NameOf(node))) {
      known_.Add(node);
      measured_[node] = *std::move(amounts);
    }
  });
}

std::optional<Amounts> UsageEstimate::Of(const Context& context, const cluster::Pod& pod) const {
  Amounts amounts = meter_.RequestsOf(pod);
  if (source_ != UsageSource::kKubernetesMetrics) return amounts;
  const auto found = context.usage.pods.find(pod.record->FullName());
  if (found == context.usage.pods.end()) return std::nullopt;
  for (size_t i = 0; i < amounts.size(); ++i) {
    if (measures_[i]) amounts[i] = static_cast<double>(found->second.Of(meter_.resources()[i]));
  }
  return amounts;
}

Amounts UsageEstimate::LiftedWith(const cluster::Pod& pod) const {
  Amounts amounts = meter_.RequestsOf(pod);
  for (size_t i = 0; i < amounts.size(); ++i) {
    if (measures_[i]) amounts[i] = 0;
  }
  return amounts;
}

void UsageEstimate::Moved(const Context& context, const cluster::Pod& pod, cluster::NodeId to) {
  if (source_ == UsageSource::kRequests || !pod.live()) return;
  Amounts amounts = Of(context, pod).value_or(meter_.RequestsOf(pod));
  if (source_ == UsageSource::kPrometheus && Knows(pod.node)) {
    // For want of anything better, a node's pods share its load evenly.
    const auto pods =
        std::ranges::count_if(context.cluster.load(pod.node).pods, &cluster::Pod::live);
    amounts.front() = measured_[pod.node].front() / static_cast<double>(pods);
  }
  std::map<std::string, Amounts>& shifts = shifts_[pod.record->uid] = {};
  for (const auto& [node, sign] : {std::pair(pod.node, -1), std::pair(to, 1)}) {
    if (node == cluster::kNoNode || !Knows(node)) continue;
    const std::string& name = context.cluster.nodes().NameOf(node);
    Amounts& shift = shifts.try_emplace(name, amounts.size(), 0.0).first->second;
    for (size_t i = 0; i < amounts.size(); ++i) {
      const double added = std::max(-measured_[node][i], sign * amounts[i]);
      shift[i] += added;
      measured_[node][i] += added;
    }
    adjusted_[name] = measured_[node];
  }
}

void UsageEstimate::MoveWithdrawn(const Context& context, const cluster::PodRecord& pod) {
  const auto shifts = shifts_.extract(pod.uid);
  if (shifts.empty()) return;
  for (const auto& [name, shift] : shifts.mapped()) {
    Amounts& amounts = adjusted_.at(name);
    std::ranges::transform(amounts, shift, amounts.begin(), std::minus());
  }
  Attach(context);
}

}  // namespace rebalancer::strategies
