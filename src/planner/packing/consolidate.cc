#include "packing/consolidate.h"

#include <algorithm>

#include "evaluation/spare_nodes.h"
#include "packing/inventory.h"
#include "packing/packing_search.h"

namespace rebalancer::planner {
namespace {

using cluster::NodeId;

// The packer knows nothing of rules between the pods that move, so its answer is rehearsed.
class Consolidator {
 public:
  Consolidator(Rehearsal& rehearsal, const ConsolidationTerms& terms)
      : rehearsal_(rehearsal),
        nodes_(rehearsal.cluster().nodes()),
        inventory_(Inventory::Take(rehearsal, terms, plan_)),
        packer_(std::move(inventory_.problem)) {}

  PackingPlan Run() && {
    const std::vector<NodeId> candidates = SearchForPacking(packer_);
    const Rehearsal::Mark start = rehearsal_.mark();
    // Keeping a node changes what the others may do, so it takes one pass without that.
    for (bool clean = false; !clean;) {
      rehearsal_.RollBackTo(start);
      plan_.tasks.clear();
      plan_.moves.clear();
      clean = true;
      for (const NodeId node : candidates)
        clean = (!packer_.IsFreed(node) || Rehearse(node)) && clean;
    }
    for (const NodeId node : candidates) Conclude(node);
    return std::move(plan_);
  }

 private:
  Verdict Judge(int32_t index) {
    const cluster::Pod& pod = *inventory_.pods[index];
    cluster::NodeSet planned = cluster::NodeSet::None(nodes_.size());
    planned.Add(packer_.PlaceOf(index));
    const auto check = [&](const Decision& decision) {
      return CheckReceiver(rehearsal_, decision, packer_.PlaceOf(index),
                           packer_.MostTogether(index));
    };
    Verdict verdict = rehearsal_.Judge(pod, &planned);
    const auto* decision = std::get_if<Decision>(&verdict);
    if (decision != nullptr && !check(*decision)) return verdict;
    verdict = rehearsal_.Judge(pod);
    decision = std::get_if<Decision>(&verdict);
    if (decision == nullptr) return verdict;
    if (!packer_.Reassign(index, decision->places) || check(*decision)) return NoRoom();
    return verdict;
  }

  static Hold NoRoom() {
    return {HoldReason::kNodeCannotBeEmptied,
            "its pods do not all fit elsewhere within targetThresholds, their spread and their "
            "preferences",
            "raise targetThresholds"};
  }

  // False if the node has to stay after all.
  bool Rehearse(NodeId node) {
    const Rehearsal::Mark mark = rehearsal_.mark();
    NodeTask task = {rehearsal_.reason().by, nodes_[node].name};
    std::vector<Move> moves;
    const auto give_up = [&](const cluster::Pod& pod, const Hold& hold) {
      KeepNodeFor(pod, hold, rehearsal_, plan_);
      rehearsal_.RollBackTo(mark);
      packer_.Keep(node);
      return false;
    };
    for (const int32_t index : packer_.problem().nodes[node].pods) {
      Verdict verdict = Judge(index);
      if (const auto* hold = std::get_if<Hold>(&verdict))
        return give_up(*inventory_.pods[index], *hold);
      auto& decision = std::get<Decision>(verdict);
      decision.AimAt(packer_.PlaceOf(index));
      const Move& move = moves.emplace_back(Describe(decision, nodes_));
      task.moves.push_back({move.pod, move.to.front(), packer_.MostTogether(index)});
      rehearsal_.Make(decision);
    }
    for (const cluster::Pod* pod : rehearsal_.cluster().load(node).pods) {
      if (OccupiesNode(*pod))
        return give_up(*pod, {HoldReason::kNodeCannotBeEmptied,
                              "it is Pending, and would take the room", "none needed"});
    }
    plan_.tasks.push_back(std::move(task));
    plan_.moves.insert(plan_.moves.end(), moves.begin(), moves.end());
    return true;
  }

  void Conclude(NodeId node) {
    NodeVerdict& verdict = plan_.verdicts.nodes[nodes_.NameOf(node)];
    const std::vector<int32_t>& pods = packer_.problem().nodes[node].pods;
    if (packer_.IsFreed(node)) verdict.moves = pods.size();
    if (packer_.IsFreed(node) || verdict.hold) return;
    const std::optional<size_t> lacking = packer_.LackingAllowance(node);
    verdict.hold = lacking ? inventory_.holds[*lacking] : NoRoom();
    for (const int32_t pod : pods) verdict.kept_by.push_back(inventory_.pods[pod]->record);
  }

  Rehearsal& rehearsal_;
  const cluster::NodeIndex& nodes_;
  PackingPlan plan_;
  Inventory inventory_;
  Packer packer_;
};

}  // namespace

PackingPlan PlanConsolidation(Rehearsal& rehearsal, int64_t nodes_freed_so_far) {
  constexpr int kMostRevisions = 3;
  cluster::Cluster& cluster = rehearsal.evaluator().scheduler().cluster();
  const cluster::NodeIndex& nodes = cluster.nodes();
  const cluster::NodeSet spare = nodes.spare();
  ConsolidationTerms terms = {nodes_freed_so_far, cluster::NodeSet::None(nodes.size())};
  // A plan can make another node free to go, as by parting the pods that held each other. If it has
  // sent pods there, that would have to wait for the next run and move them again.
  for (int revision = 0;; ++revision) {
    PackingPlan plan = Consolidator(rehearsal, terms).Run();
    if (plan.tasks.empty() || revision == kMostRevisions) return plan;
    cluster::NodeSet freed = spare;
    for (const NodeTask& task : plan.tasks) freed.Add(nodes.Find(*task.node));
    cluster.SetSpareNodes(std::move(freed));
    const PackingPlan later = Consolidator(rehearsal, {nodes_freed_so_far + std::ssize(plan.tasks),
                                                       cluster::NodeSet::None(nodes.size()), true})
                                  .Run();
    cluster.SetSpareNodes(spare);
    rehearsal.RollBackTo({});
    const cluster::NodeSet before = terms.take_no_pods;
    for (const NodeTask& task : later.tasks) {
      if (std::ranges::any_of(plan.moves,
                              [&](const Move& move) { return move.to.front() == task.node; }))
        terms.take_no_pods.Add(nodes.Find(*task.node));
    }
    if (terms.take_no_pods == before) return plan;
  }
}

}  // namespace rebalancer::planner
