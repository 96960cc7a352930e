#include "agenda.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace rebalancer::planner {
namespace {

// A pod that spreads only by zone goes to the emptiest node there, even one that has a sibling.
bool MayMakeADuplicate(const Decision& decision, const cluster::NodeIndex& nodes) {
  constexpr double kNegligible = 0.05;
  const strategies::Measure measure = decision.claim.measure;
  if (!decision.forecast || !IsBalancing(measure) || TierOf(measure) > strategies::Tier::kZones)
    return false;
  const cluster::Census& replicas = decision.pod->workload->census;
  const int usable =
      nodes.DomainsOf(nodes.ByNode(), nodes.UsableBy(*decision.pod->spec().node_rules)).count;
  const int32_t share =
      cluster::EvenShare(replicas.Total(cluster::Counting::kLive), std::max(usable, 1));
  const std::vector<scheduler::Landing>& landings = decision.forecast->likely.landings;
  double chance = 0;
  for (const auto& [node, pods] : replicas.entries()) {
    const auto landing = std::ranges::lower_bound(landings, node, {}, &scheduler::Landing::node);
    if (pods.live >= share && landing != landings.end() && landing->node == node)
      chance += landing->chance;
  }
  return chance > kNegligible;
}

}  // namespace

int32_t Agenda::StandingOf(const cluster::NodeIndex& nodes, const cluster::Workload& workload,
                           strategies::Tier tier) const {
  using enum strategies::Tier;
  // Strictly by urgency: under a limit, the oldest pods go first.
  if (tier == kCleanUp) return 0;
  // Taking turns shares scarce room, and the limits, among the workloads.
  const auto made = moves_made_.find(workload.key);
  if (tier != kZones) return made == moves_made_.end() ? 0 : made->second;
  // First those that one zone would take down. Then the largest: the scheduler hardly tells four
  // replicas in a zone from three, so their last moves succeed only while that zone is emptier.
  const cluster::Topology& zones = nodes.TopologyOf(cluster::kZoneKey);
  const bool in_one_zone =
      workload.census.By(zones, cluster::Counting::kLive).occupied().size() == 1;
  return in_one_zone ? std::numeric_limits<int32_t>::min()
                     : -workload.census.Total(cluster::Counting::kLive);
}

void Agenda::Clear() {
  turns_.clear();
  deferred_.clear();
}

void Agenda::Add(const cluster::NodeIndex& nodes, const cluster::Workload& workload,
                 Candidates::Urgency urgency) {
  turns_.insert(
      {urgency.tier, StandingOf(nodes, workload, urgency.tier), -urgency.amount, workload.key});
}

Agenda::Turn Agenda::Pop() { return std::move(turns_.extract(turns_.begin()).value()); }

bool Agenda::Defer(const Turn& turn, const Decision& decision, const cluster::NodeIndex& nodes) {
  // Other moves change which node is emptiest, so such a move waits for a cleaner chance.
  constexpr int32_t kMostDeferrals = 30;
  if (turn.deferrals >= kMostDeferrals || turns_.empty() || !MayMakeADuplicate(decision, nodes))
    return false;
  deferred_.push_back(turn);
  return true;
}

void Agenda::RecallDeferred() {
  for (Turn& turn : std::exchange(deferred_, {})) {
    ++turn.deferrals;
    turns_.insert(std::move(turn));
  }
}

}  // namespace rebalancer::planner
