#include "packing/task_check.h"

#include <algorithm>

#include <fmt/format.h>

#include "evaluation/spare_nodes.h"
#include "search/choice.h"

namespace rebalancer::planner {
namespace {

// For a node on which room is made. The fence comes down as soon as that is done.
constexpr std::chrono::minutes kRoomFenceLife(15);

Hold Changed(std::string what) {
  return {HoldReason::kNodeCannotBeEmptied, std::move(what), "run again"};
}

std::optional<Hold> CheckNode(const Evaluator& evaluator, const NodeTask& task,
                              cluster::NodeId node) {
  const cluster::Cluster& cluster = evaluator.context().cluster;
  if (!evaluator.Steers()) return Changed("steering has stopped");
  for (const PodRef& record : task.for_pods) {
    const cluster::Pod* pod = FindCurrent(cluster, *record);
    if (pod == nullptr || !pod->unscheduled())
      return Changed(fmt::format("{} waits no longer", record->FullName()));
  }
  const auto& options = task.by->config->consolidation;
  return options ? WhyNodeMustStay(evaluator.context(), *options, node) : std::nullopt;
}

// On the cluster as it will be when all the moves have been made.
std::optional<Hold> CheckGoal(const cluster::Cluster& cluster, const NodeTask& task,
                              cluster::NodeId node) {
  const cluster::NodeRecord& record = cluster.nodes()[node];
  cluster::Resources left = record.allocatable;
  int64_t slots = record.max_pods;
  for (const cluster::Pod* pod : cluster.load(node).pods) {
    const bool leaves = pod->presence == cluster::Presence::kTerminating ||
                        std::ranges::any_of(task.moves, [&](const PlannedMove& move) {
                          return move.pod->uid == pod->record->uid;
                        });
    if (leaves) continue;
    if (task.for_pods.empty() && pod->live() && OccupiesNode(*pod))
      return Changed(fmt::format("{} has come to the node", pod->record->FullName()));
    left.Add(pod->spec().resources.footprint.requests, -1);
    --slots;
  }
  for (const PodRef& pod : task.for_pods) {
    const cluster::Resources& wanted = pod->spec->resources.demand.requests;
    const auto is_short = [&](std::string_view name) {
      return wanted.Of(name) > 0 && left.Of(name) < 0;
    };
    if (slots < 0 || is_short("cpu") || is_short("memory") || is_short("ephemeral-storage") ||
        std::ranges::any_of(wanted.extended,
                            [&](const auto& entry) { return is_short(entry.first); }))
      return Changed("other pods have come to the node");
  }
  return std::nullopt;
}

void Prepare(const Evaluator& evaluator, const NodeTask& task, cluster::NodeId node,
             Decision& decision) {
  const strategies::Context context = evaluator.context();
  const auto& options = task.by->config->consolidation;
  const Time until =
      context.now +
      (options ? std::chrono::ceil<std::chrono::seconds>(options->keep_empty_for) : kRoomFenceLife);
  const std::optional<Time> fenced = context.cluster.nodes()[node].fenced_until;
  for (const PlannedMove& other : task.moves) {
    if (!fenced && other.pod->uid != decision.pod->record->uid)
      decision.preparations.emplace_back(TryEviction{other.pod});
  }
  if (!fenced || *fenced + std::chrono::minutes(1) < until)
    decision.preparations.emplace_back(Fence{until});
}

}  // namespace

TaskCheck CheckTask(const Evaluator& evaluator, Ledger& ledger, const NodeTask& task) {
  Rehearsal rehearsal(evaluator, ledger, *task.by);
  const cluster::Cluster& cluster = rehearsal.cluster();
  const cluster::NodeIndex& nodes = cluster.nodes();
  const cluster::NodeId node = nodes.Find(*task.node);
  if (node == cluster::kNoNode) return {Changed("the node has gone")};
  TaskCheck check = {.done = true};
  std::vector<std::pair<const PlannedMove*, const cluster::Pod*>> left;
  for (const PlannedMove& move : task.moves) {
    const cluster::Pod* pod = FindCurrent(cluster, *move.pod);
    const bool under_way = move.command && ledger[*move.command].is_open();
    const bool is_there = pod != nullptr && pod->live() && pod->node == node;
    check.done = check.done && !is_there;
    if (is_there && !under_way) left.emplace_back(&move, pod);
  }
  if (auto hold = CheckGoal(cluster, task, node)) return {std::move(hold)};
  if (left.empty()) return check;
  if (auto hold = CheckNode(evaluator, task, node)) return {std::move(hold)};

  for (const auto& [move, pod] : left) {
    const auto obstacle = [&, name = pod->record->FullName()](Hold hold) {
      hold.detail = fmt::format("{}: {}", name, hold.detail);
      return TaskCheck{std::move(hold)};
    };
    const cluster::NodeId target = nodes.Find(*move->to);
    if (target == cluster::kNoNode) return obstacle(Changed(fmt::format("{} has gone", *move->to)));
    cluster::NodeSet among = cluster::NodeSet::None(nodes.size());
    among.Add(target);
    // Nothing can be said of it until its workload is at rest.
    if (ledger.HasOpenCommand(pod->workload->id)) continue;
    Verdict verdict = rehearsal.Judge(*pod, &among);
    if (auto* hold = std::get_if<Hold>(&verdict);
        hold != nullptr && hold->reason == HoldReason::kBudgetSpent) {
      check.waiting.push_back(
          HoldPod(*pod, rehearsal.reason(), std::make_shared<const Hold>(*hold)));
      continue;
    }
    if (auto* hold = std::get_if<Hold>(&verdict)) return obstacle(std::move(*hold));
    auto& decision = std::get<Decision>(verdict);
    if (auto hold = CheckReceiver(rehearsal, decision, target, move->most_together))
      return obstacle(*std::move(hold));
    decision.AimAt(target);
    Prepare(evaluator, task, node, decision);
    rehearsal.Make(check.ready.emplace_back(std::move(decision)));
  }
  return check;
}

}  // namespace rebalancer::planner
