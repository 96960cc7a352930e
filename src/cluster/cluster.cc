#include "rebalancer/cluster/cluster.h"

#include <algorithm>
#include <utility>

#include "workloads.h"

namespace rebalancer::cluster {
namespace {

bool UsesSomethingExclusive(const PodRecord& pod) {
  return !pod.spec->host_ports.empty() || std::ranges::any_of(*pod.volumes, IsExclusiveDisk);
}

template <typename Pods>
void SetMember(Pods& pods, const Pod& pod, int sign) {
  if (sign > 0) {
    pods.insert(pods.end(), &pod);
  } else {
    pods.erase(std::ranges::find(pods, &pod));
  }
}

void SetMember(std::set<const Pod*>& pods, const Pod& pod, int sign) {
  if (sign > 0) {
    pods.insert(&pod);
  } else {
    pods.erase(&pod);
  }
}

void ShrinkToFit(const Pod& pod) {
  pod.workload->pods.shrink_to_fit();
  pod.workload->census.ShrinkToFit();
  pod.identity->census.ShrinkToFit();
}

// The Cluster owns its pods and hands them out as const.
Pod& Owned(const Pod& pod) { return const_cast<Pod&>(pod); }

}  // namespace

Cluster::Cluster(const Store& store)
    : store_(store),
      nodes_(store.tables().nodes),
      groups_(std::make_unique<PodGroups>()),
      rule_book_(std::make_unique<RuleBook>(store, nodes_, *groups_)),
      workloads_(std::make_unique<Workloads>(store)),
      volume_use_(store, nodes_),
      loads_(nodes_.size()),
      load_versions_(nodes_.size(), 1) {
  // Identities before groups: a new group finds its identities by index, but not the reverse.
  for (const Shared<PodRecord>& record : store.tables().pods) groups_->IdentityOf(record->identity);
  for (const auto& [key, budget] : store.tables().budgets) {
    groups_->GroupOf(PodQuery::In(key.ns, budget.selector))
        .budgets.push_back(&budgets_.emplace_back(Budget{&budget}));
  }
  for (const auto& [key, service] : store.tables().services) {
    if (service.selector.empty()) continue;
    groups_->GroupOf(PodQuery::In(key.ns, api::LabelSelector{service.selector}))
        .services.push_back(key.name);
  }
  for (const Shared<PodRecord>& record : store.tables().pods) {
    const Pod* previous = pods_.empty() ? nullptr : &pods_.back();
    const Pod& pod = AddPod(record);
    SetState(pod, StoredState(*record));
    // Replicas come one after another, so the last workload is mostly complete. One that is not
    // must not be copied again and again.
    if (previous != nullptr && pod.workload != previous->workload && pod.workload->pods.size() == 1)
      ShrinkToFit(*previous);
  }
}

Cluster::~Cluster() = default;

PodState Cluster::StoredState(const PodRecord& record) const {
  PodState state = {
      .node = nodes_.Find(*record.node_name),
      .ready = record.ready,
      .identity = &groups_->IdentityOf(record.identity),
  };
  if (record.finished()) {
    state.presence = record.terminating ? Presence::kGone : Presence::kFinished;
  } else if (record.terminating) {
    state.presence =
        record.bound && state.node != kNoNode ? Presence::kTerminating : Presence::kGone;
  } else if (state.node != kNoNode) {
    state.presence = record.bound ? Presence::kLive : Presence::kExpected;
  } else {
    // A pod on a node that has been deleted is about to be collected.
    state.presence = record.bound ? Presence::kGone : Presence::kWaiting;
  }
  return state;
}

bool Cluster::IsAsStored() const {
  return pods_.size() == store_.tables().pods.size() &&
         std::ranges::all_of(
             pods_, [&](const Pod& pod) { return pod.state() == StoredState(*pod.record); });
}

void Cluster::Adopt(Pod& pod, Shared<PodRecord> record) {
  pod.record = std::move(record);
  pod.identity = &groups_->IdentityOf(pod.record->identity);
  pod.rules = &rule_book_->RulesOf(pod.spec(), *pod.identity);
  pod.workload = &workloads_->Of(*pod.record);
  pod.workload->pods.push_back(&pod);
}

const Pod& Cluster::AddPod(Shared<PodRecord> record) {
  Pod& pod = pods_.emplace_back();
  Adopt(pod, std::move(record));
  return pod;
}

const Pod* Cluster::FindPod(const PodRecord& record) const {
  const auto& pods = workloads_->Of(record).pods;
  const auto found =
      std::ranges::find_if(pods, [&](const Pod* pod) { return pod->record.get() == &record; });
  return found == pods.end() ? nullptr : *found;
}

void Cluster::Follow(const StoreChange& change) {
  const Pod* pod = change.old_pod != nullptr ? FindPod(*change.old_pod) : nullptr;
  if (pod != nullptr) {
    SetState(*pod, {.identity = pod->identity});
    SetMember(pod->workload->pods, *pod, -1);
  }
  if (change.new_pod == nullptr) return;
  if (pod != nullptr) {
    Adopt(Owned(*pod), change.new_pod);
  } else {
    pod = &AddPod(change.new_pod);
  }
  SetState(*pod, StoredState(*change.new_pod));
}

void Cluster::SetState(const Pod& pod, PodState state) {
  Count(pod, -1);
  static_cast<PodState&>(Owned(pod)) = state;
  Count(pod, 1);
}

void Cluster::Count(const Pod& pod, int sign) {
  if (pod.presence == Presence::kGone) return;
  for (const PodGroup* group : pod.identity->groups) {
    for (Budget* budget : group->budgets) {
      budget->pods += sign;
      budget->healthy += pod.live() && pod.ready ? sign : 0;
      budget->pods_by_workload[pod.workload] += sign;
    }
  }
  if (pod.presence == Presence::kWaiting) SetMember(waiting_, pod, sign);
  if (!pod.holds_room()) return;

  const Footprint& footprint = pod.spec().resources.footprint;
  NodeLoad& load = loads_[pod.node];
  load.requested.Add(footprint.requests, sign);
  load.scored.Add(footprint.scored, sign);
  load.scored_without_sidecars.Add(footprint.scored_without_sidecars, sign);
  SetMember(load.pods, pod, sign);
  ++load_versions_[pod.node];
  volume_use_.Count(*pod.record, pod.node, sign);
  if (UsesSomethingExclusive(*pod.record)) SetMember(exclusive_users_, pod, sign);
  if (pod.presence == Presence::kExpected) return;
  if (!pod.record->health->unpullable_images.empty() && !pod.replacement)
    SetMember(failing_pulls_, pod, sign);

  const Headcount one = {
      .live = pod.live() ? 1 : 0,
      .terminating = pod.live() ? 0 : 1,
      .lasting = pod.live() && !pod.workload->traits->runs_to_completion ? 1 : 0};
  PodGroups::Count(*pod.identity, pod.node, one, sign);
  pod.rules->CountCarrier(pod.node, one, sign);
  pod.workload->census.Add(pod.node, one, sign);
  if (pod.workload->traits->is_operator)
    pod.workload->census_by_images[pod.spec().images].Add(pod.node, one, sign);
}

const std::deque<Workload>& Cluster::workloads() const { return workloads_->all(); }

const Workload* Cluster::FindWorkload(const WorkloadId& id) const { return workloads_->Find(id); }

const ControllerRecord* Cluster::FindController(const WorkloadId& id) const {
  return workloads_->FindController(id);
}

std::vector<const Budget*> Cluster::BudgetsOf(const Pod& pod) const {
  std::vector<const Budget*> budgets;
  for (const PodGroup* group : pod.identity->groups)
    budgets.insert(budgets.end(), group->budgets.begin(), group->budgets.end());
  return budgets;
}

void Trial::RollBackTo(size_t changes) {
  for (; undo_.size() > changes; undo_.pop_back())
    cluster_.SetState(*undo_.back().first, undo_.back().second);
}

void Trial::SetState(const Pod& pod, PodState state) {
  undo_.emplace_back(&pod, pod.state());
  cluster_.SetState(pod, state);
}

void Trial::SetPresence(const Pod& pod, Presence presence) {
  PodState state = pod.state();
  state.presence = presence;
  SetState(pod, state);
}

}  // namespace rebalancer::cluster
