#include "packing/make_room.h"

#include <algorithm>
#include <limits>
#include <map>
#include <tuple>

#include <fmt/format.h>

#include "evaluation/spare_nodes.h"
#include "packing/covers.h"
#include "packing/pending_pods.h"

namespace rebalancer::planner {
namespace {

using cluster::NodeId;
using cluster::NodeSet;

constexpr size_t kNeverFits = std::numeric_limits<size_t>::max();

// A node on which room might be made.
struct Site {
  NodeId node;
  Amounts lacking;
  std::vector<const cluster::Pod*> pods;
  std::vector<Amounts> amounts;  // By pod.
  size_t fewest = kNeverFits;
  bool screened = false;  // Only pods that could move are left.
};

class RoomMaker {
 public:
  explicit RoomMaker(Rehearsal& rehearsal)
      : rehearsal_(rehearsal),
        cluster_(rehearsal.cluster()),
        nodes_(cluster_.nodes()),
        by_(*rehearsal.reason().by),
        may_receive_(nodes_.all()),
        has_received_(NodeSet::None(nodes_.size())) {}

  PackingPlan Run(std::span<const cluster::Pod* const> pods) && {
    std::map<std::tuple<const void*, const void*, const void*>, Hold> hopeless;
    for (const cluster::Pod* pod : pods) {
      RoomVerdict& verdict = plan_.verdicts.pending_pods[pod->record->FullName()];
      auto nodes = NodesForRoom(rehearsal_.evaluator(), by_, *pod);
      const std::tuple<const void*, const void*, const void*> likeness(&pod->spec(), pod->identity,
                                                                       pod->record->volumes.get());
      if (auto* hold = std::get_if<Hold>(&nodes)) {
        verdict.hold = std::move(*hold);
      } else if (const auto known = hopeless.find(likeness); known != hopeless.end()) {
        verdict.hold = known->second;
      } else if (verdict = MakeRoom(*pod, std::get<NodeSet>(nodes)); verdict.hold) {
        hopeless.emplace(likeness, *verdict.hold);
      }
    }
    return std::move(plan_);
  }

 private:
  Site SiteOn(const cluster::Pod& waiting, NodeId node) const {
    static const strategies::Consolidation kToTheBrim = {.target_percents = {}};
    std::vector<std::string> resources = {"pods", "cpu", "memory", "ephemeral-storage"};
    for (const auto& [name, amount] : waiting.spec().resources.demand.requests.extended)
      resources.push_back(name);
    Site site = {node};
    std::erase_if(resources, [&](const std::string& name) {
      const int64_t wanted = RequestOf(waiting.spec(), name);
      const int64_t lacking = wanted - Headroom(cluster_, kToTheBrim, node, name);
      if (wanted > 0 && lacking > 0) site.lacking.push_back(lacking);
      return wanted <= 0 || lacking <= 0;
    });
    for (const cluster::Pod* pod : cluster_.load(node).pods) {
      Amounts amounts;
      for (const std::string& name : resources)
        amounts.push_back(name == "pods" ? 1 : pod->spec().resources.footprint.requests.Of(name));
      if (pod->presence == cluster::Presence::kTerminating) {
        for (size_t i = 0; i < amounts.size(); ++i) site.lacking[i] -= amounts[i];
      } else if (pod->live() && OccupiesNode(*pod) && !rehearsal_.evaluator().IsReplacement(*pod)) {
        site.pods.push_back(pod);
        site.amounts.push_back(std::move(amounts));
      }
    }
    site.fewest = FewestToCover(site.amounts, site.lacking).value_or(kNeverFits);
    return site;
  }

  // Leaves the pods that have somewhere to go, in an order that does not depend on the input's.
  void Screen(Site& site) {
    std::map<std::string, std::pair<const cluster::Pod*, Amounts>> by_name;
    for (size_t i = 0; i < site.pods.size(); ++i)
      by_name[site.pods[i]->record->FullName()] = {site.pods[i], site.amounts[i]};
    site = {.node = site.node, .lacking = site.lacking, .screened = true};
    std::optional<std::pair<Amounts, Hold>> largest_obstacle;
    for (auto& [name, entry] : by_name) {
      auto& [pod, amounts] = entry;
      if (std::ranges::max(amounts) == 0) continue;
      Verdict verdict = Judge(*pod, site.node);
      if (auto* hold = std::get_if<Hold>(&verdict)) {
        hold->detail = fmt::format("{}: {}", name, hold->detail);
        if (!largest_obstacle || amounts > largest_obstacle->first)
          largest_obstacle = {amounts, *hold};
        continue;
      }
      site.pods.push_back(pod);
      site.amounts.push_back(std::move(amounts));
    }
    site.fewest = FewestToCover(site.amounts, site.lacking).value_or(kNeverFits);
    if (site.fewest == kNeverFits && largest_obstacle)
      NoteObstacle(site.node, largest_obstacle->second);
  }

  void NoteObstacle(NodeId node, const Hold& hold) {
    if (obstacle_) return;
    obstacle_ = {HoldReason::kNoRoomCanBeMade,
                 fmt::format("no node can be cleared for it; on {}, which comes closest, {}",
                             nodes_.NameOf(node), hold.detail),
                 hold.remedy};
  }

  int32_t MostTogether(const cluster::Pod& pod) const {
    const auto usable = static_cast<int32_t>(nodes_.UsableBy(*pod.spec().node_rules).Count());
    return std::min(
        MostTogetherAtAll(pod),
        cluster::EvenShare(pod.workload->ReplicasOf(pod).Total(cluster::Counting::kLive),
                           std::max(usable, 1)));
  }

  // Aims at the node that later Pending pods would miss least, and of those the fullest.
  Verdict Judge(const cluster::Pod& pod, NodeId site) const {
    NodeSet among = may_receive_;
    among.Remove(site);
    Verdict verdict = rehearsal_.Judge(pod, &among);
    auto* decision = std::get_if<Decision>(&verdict);
    if (decision == nullptr) return verdict;
    const cluster::Resources& requests = decision->spec->resources.demand.requests;
    const auto drawback = [&](NodeId node) {
      cluster::Resources left = nodes_[node].allocatable;
      left.Add(cluster_.load(node).requested, -1);
      const int64_t scarce =
          requests.extended.empty() ? 0 : left.Of(requests.extended.front().first);
      return std::tuple(pod.workload->ReplicasOf(pod).On(node, cluster::Counting::kLive),
                        nodes_.spare().Contains(node), kNeverFits - fewest_by_node_[node], scarce,
                        left.cpu);
    };
    const NodeId best = std::ranges::min(decision->places.Members(), {}, drawback);
    if (auto hold = CheckReceiver(rehearsal_, *decision, best, MostTogether(pod)))
      return *std::move(hold);
    decision->AimAt(best);
    return verdict;
  }

  bool TryCover(const cluster::Pod& waiting, const Site& site, const std::vector<size_t>& cover,
                RoomVerdict& verdict) {
    const Rehearsal::Mark mark = rehearsal_.mark();
    const auto give_up = [&](const Hold& hold) {
      NoteObstacle(site.node, hold);
      rehearsal_.RollBackTo(mark);
      return false;
    };
    Reserve(waiting, site.node, rehearsal_.trial());
    std::vector<Move> moves;
    std::vector<PlannedMove> planned;
    for (const size_t index : cover) {
      const cluster::Pod& pod = *site.pods[index];
      Verdict judged = Judge(pod, site.node);
      if (auto* hold = std::get_if<Hold>(&judged)) {
        hold->detail = fmt::format("{}: {}", pod.record->FullName(), hold->detail);
        return give_up(*hold);
      }
      const Move& move = moves.emplace_back(Describe(std::get<Decision>(judged), nodes_));
      planned.push_back({move.pod, move.to.front(), MostTogether(pod)});
      rehearsal_.Make(std::get<Decision>(judged));
    }
    if (!IsAdmitted(waiting, site.node))
      return give_up(
          {.detail = "its own rules need the pods that would leave", .remedy = "add room"});

    auto task = std::ranges::find(plan_.tasks, nodes_[site.node].name, &NodeTask::node);
    if (task == plan_.tasks.end()) task = plan_.tasks.insert(task, {&by_, nodes_[site.node].name});
    task->for_pods.push_back(waiting.record);
    task->moves.insert(task->moves.end(), planned.begin(), planned.end());
    plan_.moves.insert(plan_.moves.end(), moves.begin(), moves.end());
    // A fenced node cannot receive, so no node both gives and takes.
    may_receive_.Remove(site.node);
    for (const Move& move : moves) has_received_.Add(nodes_.Find(*move.to.front()));
    verdict = {task->node, std::move(moves)};
    return true;
  }

  bool IsAdmitted(const cluster::Pod& waiting, NodeId node) const {
    const scheduler::Scheduler& scheduler = rehearsal_.evaluator().scheduler();
    cluster::Trial trial(scheduler.cluster());
    trial.SetPresence(waiting, cluster::Presence::kGone);
    return scheduler.Filter(scheduler::Incoming::Like(waiting), scheduler::Waiver::kRoom)
        .nodes()
        .Contains(node);
  }

  RoomVerdict MakeRoom(const cluster::Pod& waiting, NodeSet nodes) {
    // Bounds the search in a large cluster where nothing works.
    constexpr int kMostSitesTried = 400;
    obstacle_.reset();
    fewest_by_node_.assign(nodes_.size(), kNeverFits);
    std::vector<Site> sites;
    (nodes -= has_received_).ForEach([&](NodeId node) {
      fewest_by_node_[node] = sites.emplace_back(SiteOn(waiting, node)).fewest;
    });
    std::ranges::stable_sort(sites, {},
                             [](const Site& site) { return std::tie(site.fewest, site.lacking); });
    if (!sites.empty() && sites.front().fewest == 0) {
      return {.hold = Hold{HoldReason::kRoomWouldNotHelp,
                           fmt::format("it will fit on {} once the pods that are leaving have gone",
                                       nodes_.NameOf(sites.front().node)),
                           "wait"}};
    }
    const auto most = static_cast<size_t>(by_.config->room_making->max_moves_per_pod);
    RoomVerdict verdict;
    int tried = 0;
    bool more_might_do = true;
    for (size_t count = 1; count <= most && std::exchange(more_might_do, false); ++count) {
      for (Site& site : sites) {
        if (site.fewest <= count && !site.screened) Screen(site);
        more_might_do = more_might_do || (site.fewest != kNeverFits && site.pods.size() > count);
        if (site.fewest > count || site.pods.size() < count || ++tried > kMostSitesTried) continue;
        if (FindCover(site.amounts, site.lacking, count,
                      [&](const auto& cover) { return TryCover(waiting, site, cover, verdict); }))
          return verdict;
      }
    }
    if (more_might_do && tried == 0)
      return {.hold = Hold{HoldReason::kLimitReached,
                           fmt::format("it would take more than {} moves", most),
                           "raise maxMovesPerPod"}};
    return {.hold = obstacle_.value_or(Hold{HoldReason::kNoRoomCanBeMade,
                                            "the room that it needs is held by pods of DaemonSets, "
                                            "or by pods that have just been placed",
                                            "add a node"})};
  }

  Rehearsal& rehearsal_;
  const cluster::Cluster& cluster_;
  const cluster::NodeIndex& nodes_;
  const ActiveStrategy& by_;
  NodeSet may_receive_;
  NodeSet has_received_;
  PackingPlan plan_;
  // For the pod at hand.
  std::vector<size_t> fewest_by_node_;
  std::optional<Hold> obstacle_;
};

}  // namespace

PackingPlan PlanRoom(Rehearsal& rehearsal, std::span<const cluster::Pod* const> pods) {
  return RoomMaker(rehearsal).Run(pods);
}

}  // namespace rebalancer::planner
