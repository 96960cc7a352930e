#include "search/ledger.h"

#include <utility>

#include <fmt/format.h>

namespace rebalancer::planner {

void Ledger::Attach(cluster::Cluster& cluster) {
  cluster_ = &cluster;
  for (auto& [id, stand_in] : stand_ins_) stand_in = AddStandIn((*this)[id]);
}

CommandId Ledger::Open(Entry entry) {
  Count(entries_.emplace_back(std::move(entry)), 1);
  return static_cast<CommandId>(entries_.size() - 1);
}

void Ledger::DropLast() {
  Count(entries_.back(), -1);
  entries_.pop_back();
}

void Ledger::Update(CommandId id, const CommandReport& report) {
  Entry& entry = entries_[static_cast<size_t>(id)];
  Count(entry, -1);
  entry.progress = report.progress;
  Count(entry, 1);
  if (report.hold_pod) held_pods_.insert_or_assign(entry.pod->uid, *report.hold_pod);
  if (report.hold_workload) held_workloads_.insert_or_assign(entry.workload, *report.hold_workload);
  if (!report.replacement_uid.empty())
    replacements_.insert(entry.replacement_uid = report.replacement_uid);

  if (report.progress == Progress::kLate) {
    if (entry.to != nullptr && !stand_ins_.contains(id)) stand_ins_[id] = AddStandIn(entry);
  } else if (const auto kept = stand_ins_.extract(id); kept && kept.mapped() != nullptr) {
    cluster_->SetState(*kept.mapped(), {.identity = kept.mapped()->identity});
  }
}

void Ledger::Retarget(CommandId id, cluster::NodeId node) {
  entries_[static_cast<size_t>(id)].to = cluster_->nodes()[node].name;
  const auto kept = stand_ins_.find(id);
  if (kept == stand_ins_.end() || kept->second == nullptr) return;
  cluster::PodState state = kept->second->state();
  state.node = node;
  cluster_->SetState(*kept->second, state);
}

void Ledger::HideWaitingReplacements() {
  for (const auto& [id, stand_in] : stand_ins_) {
    if (stand_in == nullptr) continue;
    for (const cluster::Pod* pod : stand_in->workload->pods) {
      if (pod->unscheduled() && pod->record->uid == (*this)[id].replacement_uid)
        cluster_->SetState(*pod, {.identity = pod->identity});
    }
  }
}

void Ledger::Count(const Entry& entry, int sign) {
  if (entry.is_open() && (open_[entry.workload] += sign) == 0) open_.erase(entry.workload);
  if (!entry.counts()) return;
  total_ += sign;
  if (limits_.per_node) by_node_[*entry.from] += sign;
  if (limits_.per_namespace) by_namespace_[entry.pod->ns()] += sign;
  if (entry.replacement == Replacement::kAwaitsNode) awaiting_node_ += sign;
}

const cluster::Pod* Ledger::AddStandIn(const Entry& entry) {
  const cluster::NodeId node = cluster_->nodes().Find(*entry.to);
  if (node == cluster::kNoNode) return nullptr;
  // Not bound, so that no strategy proposes it.
  cluster::PodRecord copy = *entry.pod;
  copy.bound = false;
  const cluster::Pod& stand_in = cluster_->AddPod(cluster::Shared(std::move(copy)));
  cluster_->SetState(
      stand_in,
      {.node = node, .presence = cluster::Presence::kLive, .identity = stand_in.identity});
  return &stand_in;
}

std::optional<Hold> Ledger::HoldOn(const cluster::Pod& pod) const {
  if (const auto found = held_pods_.find(pod.record->uid); found != held_pods_.end())
    return found->second;
  const auto found = held_workloads_.find(pod.workload->id);
  return found != held_workloads_.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<Hold> Ledger::CheckLimits(const std::string& node, const std::string& ns) const {
  const auto count = [](const auto& counts, const std::string& key) {
    const auto found = counts.find(key);
    return found == counts.end() ? 0 : found->second;
  };
  const auto reached = [](Limit limit, uint32_t most, std::string_view scope,
                          std::string_view key) {
    return Hold{HoldReason::kLimitReached,
                fmt::format("the limit of {} evictions {} is reached", most, scope),
                fmt::format("run again, or raise maxNoOfPodsToEvict{}", key), limit};
  };
  if (limits_.total && total_ >= *limits_.total)
    return reached(Limit::kTotal, *limits_.total, "a run", "Total");
  if (limits_.per_node && count(by_node_, node) >= *limits_.per_node)
    return reached(Limit::kPerNode, *limits_.per_node, "a node", "PerNode");
  if (limits_.per_namespace && count(by_namespace_, ns) >= *limits_.per_namespace)
    return reached(Limit::kPerNamespace, *limits_.per_namespace, "a namespace", "PerNamespace");
  return std::nullopt;
}

}  // namespace rebalancer::planner
