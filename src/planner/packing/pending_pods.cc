#include "packing/pending_pods.h"

#include <algorithm>
#include <tuple>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "eligibility/admission.h"
#include "evaluation/spare_nodes.h"

namespace rebalancer::planner {
namespace {

using enum HoldReason;
using cluster::NodeId;

// cluster-autoscaler gives up on a new node after this long.
constexpr std::chrono::minutes kLongestNodeStart(15);

std::optional<Hold> CheckPendingPod(const Evaluator& evaluator,
                                    const strategies::RoomMaking& options,
                                    const cluster::Pod& pod) {
  const Circumstances& circumstances = evaluator.facts().circumstances;
  const cluster::PodRecord& record = *pod.record;
  if (!record.node_name->empty())
    return Hold{kRoomWouldNotHelp, fmt::format("it is nominated for {}", *record.node_name),
                "wait"};
  if (pod.presence != cluster::Presence::kWaiting)
    return Hold{
        kRoomWouldNotHelp,
        fmt::format("{} has room for it", evaluator.context().cluster.nodes().NameOf(pod.node)),
        "wait, or read the scheduler's Events on it"};
  if (auto why = evaluator.scheduler().WhyUnpredictable(scheduler::Incoming::Like(pod),
                                                        scheduler::Phases::kFilter))
    return Hold{kCannotTell, std::move(why->what), "none; make room by hand"};
  if (auto hold = CheckGates(pod); hold && hold->reason == kCannotTell) return hold;
  if (pod.spec().priority < 0)
    return Hold{kRoomWouldNotHelp,
                "its priority is negative, as that of a placeholder which is meant to wait",
                "give it a priority of 0 or more"};
  if (std::max(record.created, record.Since("PodScheduled")) + options.min_pending_time >
      circumstances.now)
    return Hold{
        kTooSoon,
        fmt::format("it has waited for less than {}", FormatDuration(options.min_pending_time)),
        "wait, or lower minPendingTime"};
  const auto& awaiting = circumstances.usage.awaiting_new_node;
  if (!awaiting)
    return Hold{kCannotTell, "we may not read whether an autoscaler is adding a node for it",
                "grant list on events"};
  if (awaiting->contains(record.uid))
    return Hold{kNodeIsComing, "an autoscaler is adding a node for it", "wait"};
  return std::nullopt;
}

std::optional<Hold> CheckComingNodes(const Evaluator& evaluator, const cluster::Pod& pod) {
  const strategies::Context context = evaluator.context();
  const auto settled = evaluator.scheduler().Filter(scheduler::Incoming::Like(pod),
                                                    scheduler::Waiver::kTransientTaints);
  for (const NodeId node : settled.nodes().Members()) {
    const cluster::NodeRecord& record = context.cluster.nodes()[node];
    const bool starting = record.created + kLongestNodeStart > context.now;
    if (!record.leaving && (starting || (record.fenced_until && IsEmpty(context.cluster, node))))
      return Hold{kNodeIsComing, fmt::format("{} will take it once it is open", *record.name),
                  "wait"};
  }
  return std::nullopt;
}

bool IsLargeEnough(const cluster::Cluster& cluster, const cluster::Pod& pod, NodeId node) {
  cluster::Resources left = cluster.nodes()[node].allocatable;
  left.Add(pod.spec().resources.demand.requests, -1);
  return std::min({left.cpu, left.memory, left.ephemeral_storage}) >= 0 &&
         std::ranges::all_of(left.extended, [](const auto& entry) { return entry.second >= 0; });
}

}  // namespace

std::vector<const cluster::Pod*> UnschedulablePods(const cluster::Cluster& cluster) {
  std::vector<const cluster::Pod*> pods;
  for (const auto& record : cluster.store().tables().pods) {
    if (!record->IsUnschedulable() || record->FailedToBind()) continue;
    if (const cluster::Pod* pod = cluster.FindPod(*record); pod != nullptr && pod->unscheduled())
      pods.push_back(pod);
  }
  std::ranges::sort(pods, {}, [](const cluster::Pod* pod) {
    const cluster::PodRecord& record = *pod->record;
    return std::tuple(-int64_t{record.spec->priority}, record.created, record.FullName());
  });
  return pods;
}

std::variant<cluster::NodeSet, Hold> NodesForRoom(const Evaluator& evaluator,
                                                  const ActiveStrategy& by,
                                                  const cluster::Pod& pod) {
  if (auto hold = CheckPendingPod(evaluator, *by.config->room_making, pod)) return *std::move(hold);
  if (auto hold = CheckComingNodes(evaluator, pod)) return *std::move(hold);
  const strategies::Context context = evaluator.context();
  const scheduler::Feasibility feasibility =
      evaluator.scheduler().Filter(scheduler::Incoming::Like(pod), scheduler::Waiver::kRoom);
  if (feasibility.nodes().empty()) {
    std::vector<std::string> reasons;
    for (const auto& [reason, nodes] : feasibility.rejected()) {
      if (!nodes.empty())
        reasons.push_back(fmt::format("{} ({})", Describe(reason), nodes.Count()));
    }
    return Hold{kRoomWouldNotHelp,
                fmt::format("room is not the cause: each node {}", fmt::join(reasons, ", or ")),
                "add a node that it can use"};
  }
  cluster::NodeSet nodes = feasibility.nodes();
  feasibility.nodes().ForEach([&](NodeId node) {
    if (!IsLargeEnough(context.cluster, pod, node)) nodes.Remove(node);
  });
  if (nodes.empty())
    return Hold{kRoomWouldNotHelp, "no node that it may use is large enough", "add a larger node"};
  for (const NodeId node : nodes.Members()) {
    const cluster::NodeRecord& record = context.cluster.nodes()[node];
    if (!context.visible.Contains(node) || record.leaving || record.fenced_until)
      nodes.Remove(node);
  }
  if (nodes.empty())
    return Hold{kNoRoomCanBeMade,
                "the nodes that it may use are not Ready, are being cleared or are outside the "
                "nodeSelector",
                "wait, or widen the selector"};
  return nodes;
}

}  // namespace rebalancer::planner
