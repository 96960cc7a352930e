#include "search/choice.h"

#include <algorithm>
#include <map>
#include <memory>
#include <tuple>
#include <utility>

namespace rebalancer::planner {
namespace {

// Replicas alike in all this differ only in their node.
using Likeness =
    std::tuple<const void*, const void*, const void*, bool, uint32_t, cluster::DomainId>;

Likeness LikenessOf(const cluster::Pod& pod, const std::vector<EvictionReason>& reasons,
                    const cluster::NodeIndex& nodes) {
  uint32_t measures = 0;
  const void* size = &pod.spec();
  for (const EvictionReason& reason : reasons) {
    measures |= 1U << static_cast<uint32_t>(reason.measure);
    if (reason.by->config->needs_kubernetes_metrics) size = &pod;  // Each has its own usage.
  }
  return {size,      pod.identity, pod.record->volumes.get(),
          pod.ready, measures,     nodes.TopologyOf(cluster::kZoneKey).domain_of[pod.node]};
}

// Spares predictions whose answer is already known.
class RejectionCache {
 public:
  std::shared_ptr<const Hold> Find(cluster::NodeId node, cluster::NodeId node_count) const {
    if (const auto same = by_node_.find(node); same != by_node_.end()) return same->second;
    // Among many nodes, which one the victim leaves hardly changes where the next pod goes.
    return node_count > kManyNodes && general_failures_ >= kEnoughTries ? general_ : nullptr;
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
  static constexpr cluster::NodeId kManyNodes = 100;

  std::map<cluster::NodeId, std::shared_ptr<const Hold>> by_node_;
  std::shared_ptr<const Hold> general_;
  int general_failures_ = 0;
};

}  // namespace

HeldPod HoldPod(const cluster::Pod& pod, const EvictionReason& reason,
                std::shared_ptr<const Hold> hold) {
  return {pod.record, pod.workload->id, reason.by->config->name, std::move(hold)};
}

Choice Choose(const Evaluator& evaluator, const cluster::Workload& workload,
              Candidates candidates) {
  const strategies::Context context = evaluator.context();
  const cluster::NodeIndex& nodes = context.cluster.nodes();
  const ReplicaCounts counts = ReplicaCounts::Of(workload, context.now);
  std::map<Likeness, RejectionCache> rejections;
  std::shared_ptr<const Hold> last;
  const auto share = [&](Hold hold) {
    if (last == nullptr || *last != hold) last = std::make_shared<const Hold>(std::move(hold));
    return last;
  };

  Choice choice;
  while (!candidates.empty()) {
    auto [pod, reasons] = candidates.Pop();
    const EvictionReason first = reasons.front();
    std::shared_ptr<const Hold> hold;
    if (auto screened = evaluator.Screen(*pod, counts, reasons)) {
      hold = share(*std::move(screened));
    } else {
      RejectionCache& known = rejections[LikenessOf(*pod, reasons, nodes)];
      hold = known.Find(pod->node, nodes.size());
      if (hold == nullptr) {
        Verdict verdict = evaluator.Evaluate(*pod, counts, reasons);
        if (auto* decision = std::get_if<Decision>(&verdict)) return {std::move(*decision)};
        hold = share(std::get<Hold>(std::move(verdict)));
        known.Add(pod->node, hold);
      }
    }
    // A plan has no name for a pod that does not exist yet.
    if (!pod->replacement)
      choice.held.push_back(
          HoldPod(*pod, reasons.empty() ? first : reasons.front(), std::move(hold)));
  }
  return choice;
}

void RespectReservations(const Evaluator& evaluator, const Ledger& ledger, Choice& choice) {
  if (ledger.stand_ins().empty() || !choice.decision || !choice.decision->forecast) return;
  Decision& reserved = *choice.decision;
  cluster::Trial trial(evaluator.scheduler().cluster());
  for (const auto& [id, stand_in] : ledger.stand_ins()) {
    if (stand_in != nullptr) trial.SetPresence(*stand_in, cluster::Presence::kGone);
  }
  cluster::NodeSet targets = cluster::NodeSet::None(evaluator.context().cluster.nodes().size());
  for (const cluster::NodeId node : reserved.targets) targets.Add(node);
  const ReplicaCounts counts = ReplicaCounts::Of(*reserved.pod->workload, evaluator.context().now);
  Verdict verdict = evaluator.Evaluate(*reserved.pod, counts, {&reserved.reason, 1}, &targets);
  Decision* real = std::get_if<Decision>(&verdict);
  if (real != nullptr && real->steer) {
    std::erase_if(reserved.targets, [&](cluster::NodeId node) {
      return std::ranges::count(real->targets, node) == 0;
    });
    reserved.likeliest = reserved.targets.front();
    return;
  }
  const auto leaves_room = [&](const scheduler::Landing& landing) {
    return reserved.forecast->likely.feasibility.nodes().Contains(landing.node);
  };
  if (real != nullptr && real->forecast && !reserved.steer &&
      std::ranges::all_of(real->forecast->likely.landings, leaves_room)) {
    choice.decision = std::move(*real);
    return;
  }
  const Hold wait = {HoldReason::kReplicasOnTheirWay,
                     "another workload's replacement must land first", "wait"};
  choice = {.held = {HoldPod(*reserved.pod, reserved.reason, std::make_shared<const Hold>(wait))}};
}

}  // namespace rebalancer::planner
