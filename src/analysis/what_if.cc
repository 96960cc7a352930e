#include "rebalancer/analysis/what_if.h"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "rebalancer/document/nearest_name.h"
#include "rebalancer/scheduler/waiting_pods.h"

namespace rebalancer::analysis {
namespace {

using cluster::NodeRecord;
using cluster::PodRecord;
using cluster::Store;

Result<NodeRecord> NodeNamed(const Store& store, const std::string& name) {
  if (const NodeRecord* node = Lookup(store.tables().nodes, "", name)) return *node;
  return absl::InvalidArgumentError("the cluster has no node " + document::Quote(name));
}

bool StaysWithItsNode(const PodRecord& pod) {
  return cluster::TraitsOf(pod.Owner()).one_on_each_node;
}

template <typename Predicate>
std::vector<cluster::Shared<PodRecord>> PodsWhere(const Store& store, Predicate predicate) {
  std::vector<cluster::Shared<PodRecord>> pods;
  std::ranges::copy_if(store.tables().pods, std::back_inserter(pods),
                       [&](const auto& pod) { return predicate(*pod); });
  return pods;
}

// New nodes are Ready, open, and empty but for their DaemonSets' pods.
Status AddNodesLike(const WhatIf::Addition& addition, Store& store) {
  ASSIGN_OR_RETURN(NodeRecord node, NodeNamed(store, addition.like));
  const auto daemons = PodsWhere(store, [&](const PodRecord& pod) {
    return *pod.node_name == addition.like && StaysWithItsNode(pod);
  });
  const api::CsiNode* drivers = Lookup(store.tables().csi_nodes, "", addition.like);
  node.images.clear();
  std::erase_if(node.taints, [](const api::Taint& taint) {
    return taint.key.starts_with("node.kubernetes.io/");
  });
  node.created = node.ready_since = Time();
  node.ready = true;
  node.cordoned = node.leaving = false;
  for (uint32_t added = 0, number = 1; added < addition.count; ++number) {
    const std::string suffix = fmt::format("-new-{}", number);
    node.name = cluster::Shared(addition.like + suffix);
    if (Lookup(store.tables().nodes, "", *node.name) != nullptr) continue;
    ++added;
    for (auto& [key, value] : node.labels) {
      if (key == cluster::kHostnameKey) value = *node.name;
    }
    store.PutNode(node);
    if (drivers != nullptr) store.Put(api::CsiNode{{.name = *node.name}, drivers->drivers});
    for (const auto& daemon : daemons) {
      PodRecord copy = *daemon;
      copy.name += suffix;
      copy.uid += suffix;
      copy.node_name = node.name;
      store.PutPod(std::move(copy));
    }
  }
  return absl::OkStatus();
}

Result<std::set<std::string>> NodesToLose(const WhatIf& what_if, const Store& store,
                                          Aftermath& aftermath) {
  std::set<std::string> names;
  for (const std::string& zone : what_if.lost_zones) {
    size_t count = 0;
    std::set<std::string> others;
    for (const auto& [key, node] : store.tables().nodes) {
      const std::string* label = api::Find(node.labels, cluster::kZoneKey);
      if (label == nullptr) continue;
      others.insert(*label);
      if (*label != zone) continue;
      names.insert(key.name);
      ++count;
    }
    if (count == 0) {
      return absl::InvalidArgumentError(fmt::format("the cluster has no zone {}; it has: {}",
                                                    document::Quote(zone),
                                                    fmt::join(others, ", ")));
    }
    aftermath.changes.push_back(
        fmt::format("lose zone {} ({} node{})", zone, count, count == 1 ? "" : "s"));
  }
  for (const std::string& name : what_if.lost_nodes) {
    RETURN_IF_ERROR(NodeNamed(store, name).status());
    names.insert(name);
    aftermath.changes.push_back("lose node " + name);
  }
  return names;
}

void LoseNodes(const std::set<std::string>& names, Store& store, Aftermath& aftermath) {
  const auto nowhere = cluster::Shared(std::string());
  for (const auto& pod :
       PodsWhere(store, [&](const PodRecord& pod) { return names.contains(*pod.node_name); })) {
    const bool was_wanted = !pod->finished() && !pod->terminating && !StaysWithItsNode(*pod);
    if (was_wanted && (pod->Owner() != nullptr || !pod->bound)) {
      PodRecord waiting = *pod;
      waiting.node_name = nowhere;
      waiting.phase = api::PodPhase::kPending;
      waiting.bound = waiting.ready = false;
      store.PutPod(std::move(waiting));
      continue;
    }
    if (was_wanted) aftermath.lost.push_back(pod);
    store.Erase(api::Pod{{.name = pod->name, .ns = pod->ns()}});
  }
  for (const std::string& name : names) store.Erase(api::Node{{.name = name}});
}

// By the last filter to reject any node: those came closest.
std::string WhyItWaits(const scheduler::Scheduler& scheduler, const cluster::Pod& pod) {
  const scheduler::Incoming incoming = scheduler::Incoming::Like(pod);
  if (pod.spec().gated) return "it has a scheduling gate";
  if (const auto unknown = scheduler.WhyUnpredictable(incoming))
    return "cannot tell: " + unknown->what;
  const scheduler::Feasibility feasibility = scheduler.Filter(incoming);
  std::string why = "the cluster has no node";
  for (const auto& [reason, nodes] : feasibility.rejected()) {
    if (!nodes.empty())
      why = fmt::format("every node that is otherwise suitable {}", Describe(reason));
  }
  if (scheduler.MightPreempt(incoming, feasibility)) why += "; it might preempt other pods";
  return why;
}

void SchedulePending(const scheduler::Config& config, scheduler::KubernetesVersion version,
                     Store& store, Aftermath& aftermath) {
  std::vector<PodRecord> bound;
  {
    cluster::Cluster cluster(store);
    const scheduler::Scheduler scheduler(cluster, config, version);
    std::vector<const cluster::Pod*> waiting(cluster.waiting_pods().begin(),
                                             cluster.waiting_pods().end());
    std::ranges::sort(waiting, cluster::PodOrder(), &cluster::Pod::record);
    cluster::Trial trial(cluster);
    // A pod's affinity or spread may be met only by one that comes later in the queue.
    for (size_t left = 0; left != cluster.waiting_pods().size();) {
      left = cluster.waiting_pods().size();
      scheduler::StartWaitingPods(scheduler, trial);
    }
    for (const cluster::Pod* pod : waiting) {
      if (!pod->live()) {
        aftermath.pending.push_back(
            {pod->record, pod->workload->DisplayName(), WhyItWaits(scheduler, *pod)});
        continue;
      }
      PodRecord& record = bound.emplace_back(*pod->record);
      record.node_name = cluster.nodes()[pod->node].name;
      record.phase = api::PodPhase::kRunning;
      record.bound = record.ready = true;
      aftermath.rescheduled.push_back({pod->record, record.node_name});
    }
  }
  for (PodRecord& record : bound) store.PutPod(std::move(record));
}

}  // namespace

Result<Aftermath> Imagine(const WhatIf& what_if, const scheduler::Config& config,
                          scheduler::KubernetesVersion version, Store& store) {
  Aftermath aftermath;
  // Chosen first, so that nodes can be added in place of lost ones.
  ASSIGN_OR_RETURN(const std::set<std::string> lost, NodesToLose(what_if, store, aftermath));
  for (const WhatIf::Addition& addition : what_if.additions) {
    RETURN_IF_ERROR(AddNodesLike(addition, store));
    aftermath.changes.push_back(fmt::format("add {} like {}", addition.count, addition.like));
  }
  for (const std::string& name : what_if.cordoned_nodes) {
    ASSIGN_OR_RETURN(NodeRecord node, NodeNamed(store, name));
    node.cordoned = true;
    node.taints.push_back(
        {.key = "node.kubernetes.io/unschedulable", .effect = api::TaintEffect::kNoSchedule});
    store.PutNode(std::move(node));
    aftermath.changes.push_back("cordon " + name);
  }
  LoseNodes(lost, store, aftermath);
  SchedulePending(config, version, store, aftermath);
  return aftermath;
}

}  // namespace rebalancer::analysis
