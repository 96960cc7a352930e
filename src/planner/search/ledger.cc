#include "search/ledger.h"

#include <array>
#include <limits>
#include <utility>

#include <fmt/format.h>

namespace rebalancer::planner {
namespace {

std::optional<uint32_t> MostOf(const Limits& limits, Limit limit) {
  if (limit == Limit::kTotal) return limits.total;
  return limit == Limit::kPerNode ? limits.per_node : limits.per_namespace;
}

}  // namespace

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
  if (entry.is_open()) {
    int& open = open_[entry.workload];
    open += sign;
    if (open == 0) open_.erase(entry.workload);
  }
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

int64_t Ledger::Remaining(Limit limit, const std::string& key) const {
  const std::optional<uint32_t> most = MostOf(limits_, limit);
  if (!most) return std::numeric_limits<int32_t>::max();
  if (limit == Limit::kTotal) return *most - total_;
  const auto& counts = limit == Limit::kPerNode ? by_node_ : by_namespace_;
  const auto found = counts.find(key);
  return *most - (found == counts.end() ? 0 : found->second);
}

Hold Ledger::LimitReached(Limit limit) const {
  static constexpr std::array kWords = {std::pair("a run", "Total"), std::pair("a node", "PerNode"),
                                        std::pair("a namespace", "PerNamespace")};
  const auto [scope, key] = kWords[static_cast<size_t>(limit)];
  return {HoldReason::kLimitReached,
          fmt::format("the limit of {} evictions {} is reached", MostOf(limits_, limit).value_or(0),
                      scope),
          fmt::format("run again, or raise maxNoOfPodsToEvict{}", key), limit};
}

std::optional<Hold> Ledger::CheckLimits(const std::string& node, const std::string& ns) const {
  using enum Limit;
  for (const Limit limit : {kTotal, kPerNode, kPerNamespace}) {
    if (Remaining(limit, limit == kPerNode ? node : ns) <= 0) return LimitReached(limit);
  }
  return std::nullopt;
}

}  // namespace rebalancer::planner
