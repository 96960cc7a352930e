#include "search/workload_queue.h"

#include <algorithm>
#include <limits>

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
  if (!decision.forecast || !IsBalancing(measure) || TierOf(measure) > strategies::Tier::kZones)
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

WorkloadQueue::WorkloadQueue(const Limits& limits)
    : limited_(limits.total || limits.per_namespace || limits.per_node) {}

int32_t WorkloadQueue::StandingOf(const cluster::NodeIndex& nodes,
                                  const cluster::Workload& workload, strategies::Tier tier) const {
  using enum strategies::Tier;
  // Strictly by urgency: under a limit, the oldest pods go first.
  if (tier == kCleanUp) return 0;
  // Taking turns shares scarce room, and the limits, among the workloads.
  const auto made = moves_by_workload_.find(workload.id);
  if (tier != kZones) return made == moves_by_workload_.end() ? 0 : made->second;
  // First those that one zone would take down. Then the largest: the scheduler hardly tells four
  // replicas in a zone from three, so their last moves succeed only while that zone is emptier.
  const cluster::Topology& zones = nodes.TopologyOf(cluster::kZoneKey);
  const bool in_one_zone =
      workload.census.By(zones, cluster::Counting::kLive).occupied().size() == 1;
  return in_one_zone ? std::numeric_limits<int32_t>::min()
                     : -workload.census.Total(cluster::Counting::kLive);
}

void WorkloadQueue::Clear() {
  turns_.clear();
  waiting_.clear();
  awaited_.clear();
  deadlines_.clear();
}

void WorkloadQueue::Add(const cluster::NodeIndex& nodes, const cluster::Workload& workload,
                        Candidates::Urgency urgency) {
  using enum strategies::Tier;
  // Its chances come only while other moves change which node is emptiest, so it must not be last.
  // But evictions that are limited belong to the better tiers, and so do the few empty nodes of a
  // small cluster.
  const bool early = urgency.tier == kNodes && !limited_ && nodes.size() > kLargestFullyScored &&
                     IgnoresSiblingsOnANode(workload);
  const strategies::Tier tier = early ? kPreferences : urgency.tier;
  Withdraw(workload.id);
  turns_.insert({tier, StandingOf(nodes, workload, tier), -urgency.amount, workload.id});
}

WorkloadQueue::Turn WorkloadQueue::Pop() {
  const bool nothing_to_wait_for = turns_.empty();
  if (nothing_to_wait_for) Recall(deadlines_.begin()->second);
  Turn turn = std::move(turns_.extract(turns_.begin()).value());
  if (nothing_to_wait_for) turn.deadline = moves_;
  return turn;
}

bool WorkloadQueue::Defer(Turn turn, const Decision& decision, const cluster::NodeIndex& nodes) {
  constexpr int64_t kLongestDeferral = 30;
  if (!turn.deadline) turn.deadline = moves_ + kLongestDeferral;
  if (moves_ >= *turn.deadline || empty()) return false;
  const std::optional<cluster::NodeId> risk = RiskOfDuplicate(decision, nodes);
  if (risk) Wait(turn, nodes.NameOf(*risk));
  return risk.has_value();
}

void WorkloadQueue::Shelve(Turn turn, const cluster::Workload& workload,
                           std::span<const HeldPod> held, const cluster::NodeIndex& nodes) {
  if (held.empty() || turn.tier > strategies::Tier::kNodes || !IgnoresSiblingsOnANode(workload))
    return;
  turn.deadline.reset();
  for (const HeldPod& pod : held) {
    const std::string& landing = pod.hold->wrong_landing;
    if (workload.census.On(nodes.Find(landing), cluster::Counting::kLive) > 0) Wait(turn, landing);
  }
}

void WorkloadQueue::NoteMove(const Decision& decision, const cluster::NodeIndex& nodes) {
  ++moves_by_workload_[decision.pod->workload->id];
  ++moves_;
  // Where the scheduler scores every node, any move can change the winner.
  const bool recalls_all = nodes.size() <= kLargestFullyScored;
  while (!deadlines_.empty() && (recalls_all || deadlines_.begin()->first <= moves_))
    Recall(deadlines_.begin()->second);
  if (decision.likeliest == cluster::kNoNode) return;
  if (const auto filled = awaited_.extract(nodes.NameOf(decision.likeliest))) {
    for (const cluster::WorkloadId& workload : filled.mapped()) Recall(workload);
  }
}

void WorkloadQueue::Wait(const Turn& turn, const std::string& node) {
  awaited_[node].insert(turn.workload);
  if (waiting_.try_emplace(turn.workload, turn).second && turn.deadline)
    deadlines_.emplace(*turn.deadline, turn.workload);
}

std::optional<WorkloadQueue::Turn> WorkloadQueue::Withdraw(const cluster::WorkloadId& workload) {
  auto waiting = waiting_.extract(workload);
  if (waiting.empty()) return std::nullopt;
  Turn& turn = waiting.mapped();
  if (turn.deadline) deadlines_.erase({*turn.deadline, turn.workload});
  return std::move(turn);
}

void WorkloadQueue::Recall(const cluster::WorkloadId& workload) {
  if (std::optional<Turn> turn = Withdraw(workload)) turns_.insert(*std::move(turn));
}

}  // namespace rebalancer::planner
