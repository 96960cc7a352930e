#include "search/unsteered_order.h"

#include <algorithm>

namespace rebalancer::planner {
namespace {

// Constraints of its own replace the scheduler's defaults, which keep replicas on separate nodes.
// Such a pod goes to the emptiest node, even one that has a sibling.
bool IgnoresSiblingsOnANode(const cluster::Workload& workload) {
  const auto& constraints = workload.pods.front()->spec().peer_rules->spread;
  return !constraints.empty() &&
         std::ranges::count(constraints, cluster::kHostnameKey,
                            &api::TopologySpreadConstraint::topology_key) == 0;
}

// The likeliest node on which the move would make a duplicate, unless it hardly can.
std::optional<cluster::NodeId> RiskOfDuplicate(const Decision& decision,
                                               const cluster::NodeIndex& nodes) {
  constexpr double kNegligible = 0.05;
  const strategies::Measure measure = decision.reason.measure;
  if (!decision.forecast || decision.steer || !IsBalancing(measure) ||
      TierOf(measure) > strategies::Tier::kZones)
    return std::nullopt;
  const cluster::Census& replicas = decision.pod->workload->census;
  const int usable =
      nodes.DomainsOf(nodes.ByNode(), nodes.UsableBy(*decision.pod->spec().node_rules)).count;
  const int32_t share =
      cluster::EvenShare(replicas.Total(cluster::Counting::kLive), std::max(usable, 1));
  double chance = 0;
  scheduler::Landing likeliest = {cluster::kNoNode, 0};
  for (const scheduler::Landing& landing : decision.forecast->likely.landings) {
    if (replicas.On(landing.node, cluster::Counting::kLive) < share) continue;
    chance += landing.chance;
    if (landing.chance > likeliest.chance) likeliest = landing;
  }
  return chance > kNegligible ? std::optional(likeliest.node) : std::nullopt;
}

}  // namespace

UnsteeredOrder::UnsteeredOrder(WorkloadQueue& queue, const Limits& limits)
    : queue_(queue), limited_(limits.total || limits.per_namespace || limits.per_node) {}

void UnsteeredOrder::Clear() {
  waiting_.clear();
  waiting_by_node_.clear();
  deadlines_.clear();
}

strategies::Tier UnsteeredOrder::Admit(const scheduler::Scheduler& scheduler,
                                       const cluster::Workload& workload, strategies::Tier tier) {
  using enum strategies::Tier;
  Withdraw(workload.id);
  // Duplicates come last, when no other moves are left to wait for, so these are served earlier.
  // Not under a limit, whose evictions belong to the better tiers, nor in a cluster small enough to
  // be scored whole, whose few empty nodes do.
  const bool early = tier == kNodes && !limited_ && IgnoresSiblingsOnANode(workload) &&
                     scheduler.SamplesNodesFor(workload.pods.front()->spec());
  return early ? kPreferences : tier;
}

UnsteeredOrder::Turn UnsteeredOrder::PopDeferred() {
  Turn turn = *Withdraw(deadlines_.begin()->second);
  turn.deadline = moves_;
  return turn;
}

bool UnsteeredOrder::Defer(Turn turn, const Decision& decision, const cluster::NodeIndex& nodes) {
  constexpr int64_t kLongestDeferral = 30;
  if (!turn.deadline) turn.deadline = moves_ + kLongestDeferral;
  if (moves_ >= *turn.deadline || (queue_.empty() && !HasDeferred())) return false;
  const std::optional<cluster::NodeId> risk = RiskOfDuplicate(decision, nodes);
  if (risk) Wait(turn, nodes.NameOf(*risk));
  return risk.has_value();
}

void UnsteeredOrder::Shelve(Turn turn, const cluster::Workload& workload,
                            std::span<const HeldPod> held, const cluster::NodeIndex& nodes) {
  if (held.empty() || turn.tier > strategies::Tier::kNodes || !IgnoresSiblingsOnANode(workload))
    return;
  turn.deadline.reset();
  for (const HeldPod& pod : held) {
    const std::string& landing = pod.hold->wrong_landing;
    if (workload.census.On(nodes.Find(landing), cluster::Counting::kLive) > 0) Wait(turn, landing);
  }
}

void UnsteeredOrder::NoteMove(const scheduler::Scheduler& scheduler, const Decision& decision) {
  const cluster::NodeIndex& nodes = scheduler.cluster().nodes();
  ++moves_;
  // Where the scheduler scores every node, any move can change the winner.
  const bool recalls_all = !scheduler.SamplesNodesFor(decision.pod->spec());
  while (!deadlines_.empty() && (recalls_all || deadlines_.begin()->first <= moves_))
    Recall(deadlines_.begin()->second);
  if (decision.likeliest == cluster::kNoNode) return;
  if (const auto filled = waiting_by_node_.extract(nodes.NameOf(decision.likeliest))) {
    for (const cluster::WorkloadId& workload : filled.mapped()) Recall(workload);
  }
}

void UnsteeredOrder::Wait(const Turn& turn, const std::string& node) {
  waiting_by_node_[node].insert(turn.workload);
  if (waiting_.try_emplace(turn.workload, turn).second && turn.deadline)
    deadlines_.emplace(*turn.deadline, turn.workload);
}

std::optional<UnsteeredOrder::Turn> UnsteeredOrder::Withdraw(const cluster::WorkloadId& workload) {
  auto waiting = waiting_.extract(workload);
  if (waiting.empty()) return std::nullopt;
  Turn& turn = waiting.mapped();
  if (turn.deadline) deadlines_.erase({*turn.deadline, turn.workload});
  return std::move(turn);
}

void UnsteeredOrder::Recall(const cluster::WorkloadId& workload) {
  if (std::optional<Turn> turn = Withdraw(workload)) queue_.PutBack(*std::move(turn));
}

}  // namespace rebalancer::planner
