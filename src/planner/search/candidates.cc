#include "search/candidates.h"

#include <algorithm>
#include <charconv>
#include <tuple>

#include "rebalancer/api/annotations.h"

namespace rebalancer::planner {
namespace {

auto RestartCost(const cluster::PodRecord& pod) {
  int32_t deletion_cost = 0;
  if (const std::string* text = pod.Annotation(api::annotation::kDeletionCost)) {
    std::from_chars(text->data(), text->data() + text->size(), deletion_cost);
  }
  return std::tuple(pod.Annotation(api::annotation::kPreferNoEviction) != nullptr,
                    pod.spec->priority, deletion_cost, -pod.created.time_since_epoch().count());
}

}  // namespace

Candidates::Candidates(const Evaluator& evaluator, const std::vector<ActiveStrategy>& strategies,
                       const strategies::Scope& focus, const cluster::Workload& workload) {
  const strategies::Context context = evaluator.context();
  std::vector<strategies::Proposal> proposals;
  for (const ActiveStrategy& active : strategies) {
    proposals.clear();
    active.strategy->Propose(context, workload, proposals);
    if (proposals.empty()) continue;
    pods_.resize(workload.pods.size());
    links_.reserve(links_.size() + proposals.size());
    const cluster::PodLabels* covered = nullptr;
    size_t index = 0;
    for (const auto& [pod, measure, urgency] : proposals) {
      const cluster::PodLabels& labels = *pod->record->identity;
      if (!pod->record->bound || pod->node == cluster::kNoNode ||
          !context.visible.Contains(pod->node))
        continue;
      if (&labels != covered && !(active.config->scope.Covers(labels) && focus.Covers(labels)))
        continue;
      covered = &labels;
      const bool replacement = evaluator.IsReplacement(*pod);
      if (replacement && measure == strategies::Measure::kNone) continue;
      while (workload.pods[index] != pod) index = index + 1 < pods_.size() ? index + 1 : 0;
      Ranked& ranked = pods_[index];
      ranked.pod = pod;
      ranked.replacement = replacement;
      // Every proposal counts for something, so that its tier shows.
      ranked.urgency[static_cast<size_t>(TierOf(measure))] += std::max<int64_t>(urgency, 1);
      links_.push_back({{&active, measure}, ranked.last_link});
      ranked.last_link = static_cast<int32_t>(links_.size() - 1);
    }
  }
  if (links_.empty()) return;
  const cluster::DomainCounts by_node =
      workload.census.By(context.cluster.nodes().ByNode(), cluster::Counting::kLive);
  heap_.reserve(pods_.size());
  for (Ranked& ranked : pods_) {
    if (ranked.pod == nullptr) continue;
    ranked.on_same_node = by_node.Beside(ranked.pod->node);
    ranked.restart_cost = RestartCost(*ranked.pod->record);
    heap_.push_back(&ranked);
  }
  std::ranges::make_heap(heap_, ComesLater);
}

bool Candidates::ComesLater(const Ranked* a, const Ranked* b) {
  // A pod that has just been restarted is the last that we would restart again.
  const auto order = std::tie(b->replacement, a->urgency, a->on_same_node) <=>
                     std::tie(a->replacement, b->urgency, b->on_same_node);
  if (std::is_neq(order)) return std::is_lt(order);
  // The name makes the order total.
  return std::tie(b->restart_cost, b->pod->record->name) <
         std::tie(a->restart_cost, a->pod->record->name);
}

Candidates::Urgency Candidates::urgency() const {
  const auto& by_tier = heap_.front()->urgency;
  const auto* first = std::ranges::find_if(by_tier, [](int64_t amount) { return amount > 0; });
  return {static_cast<strategies::Tier>(first - by_tier.begin()), *first};
}

Candidates::Entry Candidates::Pop() {
  std::ranges::pop_heap(heap_, ComesLater);
  const Ranked& next = *heap_.back();
  heap_.pop_back();
  Entry entry = {next.pod};
  for (int32_t link = next.last_link; link >= 0; link = links_[link].previous)
    entry.reasons.push_back(links_[link].reason);
  std::ranges::sort(entry.reasons, {}, [](const EvictionReason& reason) {
    return std::pair(reason.measure, reason.by);
  });
  return entry;
}

}  // namespace rebalancer::planner
