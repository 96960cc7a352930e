#include "choice.h"

#include <map>
#include <memory>
#include <tuple>
#include <utility>

namespace rebalancer::planner {
namespace {

// Replicas alike in all this differ only in their node.
using Likeness =
    std::tuple<const void*, const void*, const void*, bool, uint32_t, cluster::DomainId>;

Likeness LikenessOf(const cluster::Pod& pod, const std::vector<Claim>& claims,
                    const cluster::NodeIndex& nodes) {
  uint32_t measures = 0;
  const void* size = &pod.spec();
  for (const Claim& claim : claims) {
    measures |= 1U << static_cast<uint32_t>(claim.measure);
    if (claim.by->config->needs_kubernetes_metrics) size = &pod;  // Each has its own usage.
  }
  return {size,      pod.identity, pod.record->volumes.get(),
          pod.ready, measures,     nodes.TopologyOf(cluster::kZoneKey).domain_of[pod.node]};
}

// Spares predictions whose answer is already known.
class Precedents {
 public:
  std::shared_ptr<const Hold> Find(cluster::NodeId node, bool large_cluster) const {
    if (const auto same = by_node_.find(node); same != by_node_.end()) return same->second;
    // Among thousands of nodes, which one the victim leaves hardly changes where the next pod goes.
    return large_cluster && general_failures_ >= kEnoughTries ? general_ : nullptr;
  }

  void Add(cluster::NodeId node, const std::shared_ptr<const Hold>& hold) {
    by_node_.emplace(node, hold);
    if (hold->reason == HoldReason::kWouldBreakRule || hold->reason == HoldReason::kWouldComeBack)
      return;
    general_ = hold;
    // Nor is there a better node for the next victim, when there is none for this one.
    const bool hopeless = hold->reason == HoldReason::kNoGain && hold->wrong_landing.empty();
    general_failures_ += hopeless ? kEnoughTries : 1;
  }

 private:
  static constexpr int kEnoughTries = 3;

  std::map<cluster::NodeId, std::shared_ptr<const Hold>> by_node_;
  std::shared_ptr<const Hold> general_;
  int general_failures_ = 0;
};

}  // namespace

HeldPod HoldPod(const cluster::Pod& pod, const Claim& claim, std::shared_ptr<const Hold> hold) {
  return {pod.record, pod.workload->key, claim.by->config->name, std::move(hold)};
}

Choice Choose(const Judge& judge, const cluster::Workload& workload, Candidates candidates) {
  const strategies::Context context = judge.context();
  const cluster::NodeIndex& nodes = context.cluster.nodes();
  const Roll roll = Roll::Of(workload, context.now);
  std::map<Likeness, Precedents> precedents;
  std::shared_ptr<const Hold> last;
  const auto share = [&](Hold hold) {
    if (last == nullptr || *last != hold) last = std::make_shared<const Hold>(std::move(hold));
    return last;
  };

  Choice choice;
  while (!candidates.empty()) {
    auto [pod, claims] = candidates.Pop();
    const Claim first = claims.front();
    std::shared_ptr<const Hold> hold;
    if (auto screened = judge.Screen(*pod, roll, claims)) {
      hold = share(*std::move(screened));
    } else {
      Precedents& known = precedents[LikenessOf(*pod, claims, nodes)];
      hold = known.Find(pod->node, nodes.size() > kLargestFullyScored);
      if (hold == nullptr) {
        Verdict verdict = judge.Weigh(*pod, roll, claims);
        if (auto* decision = std::get_if<Decision>(&verdict)) return {std::move(*decision)};
        hold = share(std::get<Hold>(std::move(verdict)));
        known.Add(pod->node, hold);
      }
    }
    // A plan has no name for a pod that does not exist yet.
    if (!pod->replacement)
      choice.held.push_back(
          HoldPod(*pod, claims.empty() ? first : claims.front(), std::move(hold)));
  }
  return choice;
}

}  // namespace rebalancer::planner
