#include "packing/packing.h"

#include <algorithm>

#include "evaluation/spare_nodes.h"
#include "packing/consolidate.h"
#include "packing/fences.h"
#include "packing/make_room.h"
#include "packing/pending_pods.h"
#include "packing/task_check.h"

namespace rebalancer::planner {
namespace {

// More would leave more nodes half empty when a run's time is up.
constexpr size_t kMostNodesAtOnce = 5;
constexpr std::chrono::minutes kLongestShutdown(5);
constexpr std::chrono::seconds kLongestWaitForBinding(30);

bool HasBegun(const NodeTask& task) {
  return std::ranges::any_of(task.moves,
                             [](const PlannedMove& move) { return move.command.has_value(); });
}

}  // namespace

void Packing::KeepPromisedRoom() {
  cluster::Trial trial(cluster());
  const auto reserve = [&](const Name& name, const std::vector<PodRef>& pods) {
    const cluster::NodeId node = cluster().nodes().Find(*name);
    for (const PodRef& record : pods) {
      const cluster::Pod* pod = FindCurrent(cluster(), *record);
      if (node != cluster::kNoNode && pod != nullptr && pod->unscheduled())
        Reserve(*pod, node, trial);
    }
  };
  for (const NodeTask& task : tasks_) reserve(task.node, task.for_pods);
  for (const HandOver& hand_over : hand_overs_) reserve(hand_over.node, hand_over.pods);
  trial.Keep();
}

void Packing::BeginPass() {
  has_news_ = true;
  to_plan_.clear();
  for (const ActiveStrategy& active : strategies_) {
    if (active.config->packs()) to_plan_.push_back(&active);
  }
  std::ranges::stable_partition(to_plan_, [](const ActiveStrategy* active) {
    return active->config->room_making.has_value();
  });
  const std::optional<Hold>& stop = evaluator_->facts().circumstances.everything_held;
  if (stop && !to_plan_.empty()) {
    verdicts_.stopped = stop;
    to_plan_.clear();
    return;
  }
  held_.clear();
  verdicts_.would_move.reset();
}

void Packing::FindSpare() {
  cluster().SetSpareNodes(FindSpareNodes(evaluator_->context(), strategies_));
}

PackingPlan Packing::Plan(const ActiveStrategy& by) {
  FindSpare();
  Rehearsal rehearsal(*evaluator_, ledger_, by);
  if (by.config->consolidation) return PlanConsolidation(rehearsal, nodes_freed_);
  std::vector<const cluster::Pod*> pods = UnschedulablePods(cluster());
  std::erase_if(pods, [&](const cluster::Pod* pod) {
    const auto known = verdicts_.pending_pods.find(pod->record->FullName());
    const bool has_room =
        evaluator_->Steers() && known != verdicts_.pending_pods.end() && !known->second.hold;
    return has_room || !evaluator_->facts().circumstances.focus.Covers(*pod->record->identity);
  });
  return PlanRoom(rehearsal, pods);
}

void Packing::Adopt(PackingPlan plan) {
  for (auto& [name, verdict] : plan.verdicts.nodes) {
    const auto [known, is_new] = verdicts_.nodes.try_emplace(name, verdict);
    // A later plan sees our own work: a node that is empty, or one that has been given pods.
    const bool says_less =
        known->second.hold ? verdict.hold == AlreadyMoved() : !verdict.hold && verdict.moves == 0;
    if (!says_less) known->second = std::move(verdict);
  }
  for (auto& [name, verdict] : plan.verdicts.pending_pods)
    verdicts_.pending_pods[name] = std::move(verdict);
  held_.insert(held_.end(), plan.held.begin(), plan.held.end());
  if (!evaluator_->Steers()) {
    if (!verdicts_.would_move) verdicts_.would_move.emplace();
    verdicts_.would_move->insert(verdicts_.would_move->end(), plan.moves.begin(), plan.moves.end());
    return;
  }
  tasks_.assign(plan.tasks.begin(), plan.tasks.end());
  has_news_ = true;
  KeepPromisedRoom();
}

std::vector<Decision> Packing::Decide() {
  if (tasks_.empty()) {
    const ActiveStrategy& by = *to_plan_.front();
    to_plan_.pop_front();
    Adopt(Plan(by));
    return {};
  }
  TradePromises();
  waiting_.clear();
  size_t open = 0;
  for (auto task = tasks_.begin(); task != tasks_.end() && open < kMostNodesAtOnce;) {
    TaskCheck check = CheckTask(*evaluator_, ledger_, *task);
    // A budget may stay spent, and then the first moves would be in vain.
    if (!check.ready.empty() && (check.waiting.empty() || HasBegun(*task)))
      return std::move(check.ready);
    if (check.obstacle) {
      Abandon(*task, *check.obstacle);
    } else if (check.done) {
      Complete(*task);
    } else {
      waiting_.insert(waiting_.end(), check.waiting.begin(), check.waiting.end());
      ++open;
      ++task;
      continue;
    }
    task = tasks_.erase(task);
  }
  has_news_ = false;
  if (tasks_.empty()) FindSpare();
  return {};
}

void Packing::NoteCommand(const cluster::PodRecord& pod, CommandId id) {
  for (NodeTask& task : tasks_) {
    for (PlannedMove& move : task.moves) {
      if (move.pod->uid != pod.uid) continue;
      move.command = id;
      return;
    }
  }
}

void Packing::Complete(const NodeTask& task) {
  if (task.for_pods.empty()) {
    ++nodes_freed_;
    evaluator_->NoteFreed(cluster().nodes().Find(*task.node));
  } else {
    hand_overs_.push_back({task.node, task.for_pods, evaluator_->context().now + kLongestShutdown});
  }
}

void Packing::Abandon(const NodeTask& task, const Hold& hold) {
  for (const PodRef& record : task.for_pods) {
    verdicts_.pending_pods[record->FullName()] = {.hold = hold};
    if (const cluster::Pod* pod = FindCurrent(cluster(), *record);
        pod != nullptr && pod->unscheduled())
      cluster().SetState(*pod,
                         {.presence = cluster::Presence::kWaiting, .identity = pod->identity});
  }
  if (!task.for_pods.empty()) return;
  NodeVerdict& verdict = verdicts_.nodes[*task.node];
  verdict.moves = 0;
  verdict.hold = hold;
}

void Packing::Finish() {
  const Hold stopped = evaluator_->facts().circumstances.everything_held.value_or(
      Hold{HoldReason::kOutOfTime, "the run ended before it was clear", "run again"});
  for (const NodeTask& task : tasks_) {
    if (HasBegun(task) && CheckTask(*evaluator_, ledger_, task).done) {
      Complete(task);
    } else {
      Abandon(task, stopped);
      if (HasBegun(task)) given_up_at_the_end_.push_back(task.node);
    }
  }
  tasks_.clear();
  finished_ = true;
}

// Like pods that wait together may take each other's room. Then they trade promises.
void Packing::TradePromises() {
  const auto trade = [&](const Name& node, PodRef& left_out, PodRef& other) {
    const cluster::Pod* taker = FindCurrent(cluster(), *other);
    const cluster::Pod* waiting = FindCurrent(cluster(), *left_out);
    if (other->spec != left_out->spec || taker == nullptr || !taker->record->bound ||
        *taker->record->node_name != *node || waiting == nullptr || !waiting->unscheduled())
      return;
    std::swap(verdicts_.pending_pods[left_out->FullName()],
              verdicts_.pending_pods[other->FullName()]);
    std::swap(left_out, other);
    KeepPromisedRoom();
  };
  for (HandOver& hand_over : hand_overs_) {
    for (PodRef& pod : hand_over.pods) {
      for (NodeTask& task : tasks_) {
        for (PodRef& other : task.for_pods) trade(hand_over.node, pod, other);
      }
      for (HandOver& another : hand_overs_) {
        for (size_t i = 0; &another != &hand_over && i < another.pods.size(); ++i)
          trade(hand_over.node, pod, another.pods[i]);
      }
    }
  }
}

// The scheduler forgets a nomination whenever it finds no room. So that comes once the victims have
// gone, and the fence is lifted as soon as it shows.
bool Packing::Tend(HandOver& hand_over, FenceChores& chores) {
  const Time now = evaluator_->context().now;
  const cluster::NodeId node = cluster().nodes().Find(*hand_over.node);
  if (node == cluster::kNoNode) return false;
  std::erase_if(hand_over.pods, [&](const PodRef& record) {
    const cluster::Pod* pod = FindCurrent(cluster(), *record);
    return pod == nullptr || !pod->unscheduled();
  });
  const bool goes_on = !hand_over.pods.empty() && now <= hand_over.deadline && !finished_;
  const bool fenced = cluster().nodes()[node].fenced_until.has_value();
  if (goes_on && fenced &&
      std::ranges::count(cluster().load(node).pods, cluster::Presence::kTerminating,
                         &cluster::Pod::presence) > 0)
    return true;
  hand_over.deadline = std::min(hand_over.deadline, now + kLongestWaitForBinding);
  bool nominated = true;
  for (const PodRef& record : hand_over.pods) {
    const PodRef& current = FindCurrent(cluster(), *record)->record;
    if (!fenced && now > hand_over.deadline) {
      verdicts_.pending_pods[record->FullName()] = {
          .hold = Hold{HoldReason::kNoRoomCanBeMade,
                       "room was made on " + *hand_over.node + ", but it was not bound there",
                       "run again, or read the scheduler's Events on it"}};
    } else if (*current->node_name != *hand_over.node) {
      chores.nominate.push_back({current, hand_over.node});
      nominated = false;
    }
  }
  if (fenced && (nominated || !goes_on || now + kLongestWaitForBinding / 2 > hand_over.deadline))
    chores.lift.push_back(hand_over.node);
  return goes_on;
}

FenceChores Packing::TendFences() {
  FenceChores chores = {.lift = std::exchange(given_up_at_the_end_, {})};
  std::set<Name> kept(chores.lift.begin(), chores.lift.end());
  TradePromises();
  std::erase_if(hand_overs_, [&](HandOver& hand_over) {
    kept.insert(hand_over.node);
    return !Tend(hand_over, chores);
  });
  const cluster::NodeIndex& nodes = cluster().nodes();
  const cluster::NodeSet needed = FindNeededNodes(*evaluator_, ledger_);
  std::erase_if(tasks_, [&](const NodeTask& task) {
    const cluster::NodeId node = nodes.Find(*task.node);
    if (!task.for_pods.empty() || node == cluster::kNoNode || !needed.Contains(node)) {
      kept.insert(task.node);
      return false;
    }
    Abandon(task, {HoldReason::kNodeCannotBeEmptied, "a Pending pod needs it", "none needed"});
    return true;
  });
  const auto is_kept = [&](cluster::NodeId node) {
    return std::ranges::any_of(kept, [&](const Name& name) { return *name == nodes.NameOf(node); });
  };
  for (const cluster::NodeId node : nodes.tainted()) {
    if (!nodes[node].fenced_until ||
        (!needed.Contains(node) && IsKeptEmpty(evaluator_->context(), node)))
      continue;
    if (!is_kept(node)) chores.lift.push_back(nodes[node].name);
  }
  return chores;
}

std::vector<HeldPod> Packing::Held() const {
  std::vector<HeldPod> held = held_;
  if (!tasks_.empty()) held.insert(held.end(), waiting_.begin(), waiting_.end());
  return held;
}

void Packing::AddOpinion(const cluster::Pod& pod, Planner::Opinion& opinion) {
  for (const ActiveStrategy& by : strategies_) {
    if (!by.config->packs()) continue;
    const PackingPlan plan = Plan(by);
    std::optional<Hold> hold;
    const auto move = std::ranges::find(plan.moves, pod.record, &Move::pod);
    if (move != plan.moves.end() && !evaluator_->Steers())
      hold = {HoldReason::kCannotTell, by.config->name + " would move it, but needs steering",
              "set rebalancer.steer"};
    if (const auto held = std::ranges::find(plan.held, pod.record, &HeldPod::pod);
        held != plan.held.end())
      hold = *held->hold;
    if (const auto pending = plan.verdicts.pending_pods.find(pod.record->FullName());
        pending != plan.verdicts.pending_pods.end())
      hold = pending->second.hold;
    if (!hold && move == plan.moves.end()) continue;
    opinion.proposed_by.push_back(by.config->name);
    if (!hold) {
      opinion.move = *move;
      opinion.hold.reset();
      return;
    }
    if (!opinion.hold) opinion.hold = hold;
  }
}

}  // namespace rebalancer::planner
