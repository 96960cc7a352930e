#include "rebalancer/analysis/binding_batch.h"

#include <algorithm>
#include <map>
#include <span>
#include <variant>

#include "rebalancer/scheduler/scheduler.h"

namespace rebalancer::analysis {
namespace {

using namespace std::chrono_literals;

// A binding is overtaken by no more than this. Wider limits would excuse a wrong configuration.
constexpr Duration kLongestOvertaking = 500ms;
constexpr int kMostOvertaken = 16;
// Changes to nodes are not taken back, so a batch must not reach far into the past.
constexpr Duration kLongestBatch = 10s;

scheduler::Config Opposite(scheduler::Config config) {
  using enum scheduler::FitStrategy;
  for (scheduler::Profile& profile : config.profiles)
    profile.fit_strategy =
        profile.fit_strategy == kLeastAllocated ? kMostAllocated : kLeastAllocated;
  return config;
}

bool LandsOn(const scheduler::Prediction& prediction, cluster::NodeId node) {
  return std::ranges::binary_search(prediction.landings, node, {}, &scheduler::Landing::node);
}

// By the time of the binding its volume exists, and shows a constraint that the scheduler never
// had.
bool HasNewClaim(const cluster::Store& store, const cluster::PodRecord& pod) {
  return std::ranges::any_of(*pod.volumes, [&](const api::Volume& volume) {
    const auto* claim = cluster::ClaimOf(store, volume, pod);
    return claim != nullptr && claim->metadata.creation_timestamp >= pod.created - 1min;
  });
}

struct Guess {
  bool hit;
  bool telling;
  bool reordered = false;
};

class Replay {
 public:
  Replay(std::span<const BindingBatch::Entry> entries, cluster::Cluster& cluster,
         const scheduler::Config& config, scheduler::KubernetesVersion version)
      : entries_(entries),
        cluster_(cluster),
        opposite_config_(Opposite(config)),
        model_(cluster, config, version),
        opposite_(cluster, opposite_config_, version) {}

  // For the binding that is to be applied next. A text says why it cannot be predicted.
  std::variant<Guess, std::string> Judge(size_t index) {
    if (const auto early = placed_early_.find(index); early != placed_early_.end())
      return early->second;
    const cluster::StoreChange& binding = entries_[index].change;
    if (std::optional<std::string> why = WhyUnpredictable(binding)) return *std::move(why);
    Guess guess = Predict(binding);
    while (!guess.hit && PlaceOneOvertakenBy(index)) {
      guess = Predict(binding);
      guess.reordered = guess.hit;
    }
    return guess;
  }

 private:
  cluster::NodeId NodeOf(const cluster::StoreChange& binding) const {
    return cluster_.nodes().Find(*binding.new_pod->node_name);
  }

  std::optional<std::string> WhyUnpredictable(const cluster::StoreChange& binding) const {
    const cluster::Pod* pod = cluster_.FindPod(*binding.old_pod);
    if (pod == nullptr || pod->presence != cluster::Presence::kWaiting)
      return "a node had been nominated for it";
    if (NodeOf(binding) == cluster::kNoNode) return "its node is unknown";
    if (HasNewClaim(cluster_.store(), *pod->record)) return "its volume was made for it";
    if (auto why = model_.WhyUnpredictable(scheduler::Incoming::Like(*pod))) return why->what;
    return std::nullopt;
  }

  Guess Predict(const cluster::StoreChange& binding) const {
    const auto incoming = scheduler::Incoming::Like(*cluster_.FindPod(*binding.old_pod));
    const scheduler::Prediction prediction = model_.Predict(incoming);
    double shared = 0;
    for (const auto& [node, chance] : opposite_.Predict(incoming).landings)
      shared += LandsOn(prediction, node) ? chance : 0;
    return {.hit = LandsOn(prediction, NodeOf(binding)), .telling = shared < 0.5};
  }

  // Finds a later binding that the scheduler could have decided first, and applies it now.
  bool PlaceOneOvertakenBy(size_t index) {
    const auto latest = entries_[index].seen + kLongestOvertaking;
    int left = kMostOvertaken;
    for (size_t i = index + 1; i < entries_.size() && entries_[i].seen <= latest; ++i) {
      if (!entries_[i].binds) continue;
      if (left-- == 0) break;
      const cluster::StoreChange& binding = entries_[i].change;
      if (WhyUnpredictable(binding)) continue;
      Guess guess = Predict(binding);
      if (!guess.hit) continue;
      guess.reordered = true;
      placed_early_.emplace(i, guess);
      const cluster::Pod& pod = *cluster_.FindPod(*binding.old_pod);
      cluster_.SetState(pod, {.node = NodeOf(binding),
                              .presence = cluster::Presence::kLive,
                              .identity = pod.identity});
      return true;
    }
    return false;
  }

  std::span<const BindingBatch::Entry> entries_;
  cluster::Cluster& cluster_;
  scheduler::Config opposite_config_;
  scheduler::Scheduler model_;
  scheduler::Scheduler opposite_;
  std::map<size_t, Guess> placed_early_;
};

void Record(const std::variant<Guess, std::string>& outcome, Candidate& candidate) {
  const Guess* guess = std::get_if<Guess>(&outcome);
  if (guess == nullptr) {
    ++candidate.unpredicted[std::get<std::string>(outcome)];
    return;
  }
  const auto count = [&](HitRate& rate) {
    ++rate.placements;
    rate.hits += guess->hit ? 1 : 0;
  };
  count(candidate.all);
  if (guess->telling) count(candidate.telling);
  candidate.reordered += guess->reordered ? 1 : 0;
}

}  // namespace

void BindingBatch::Add(const cluster::StoreChange& change) {
  const bool binds = change.old_pod != nullptr && change.new_pod != nullptr &&
                     change.old_pod->uid == change.new_pod->uid && !change.old_pod->bound &&
                     change.new_pod->bound;
  if (!binds && entries_.empty()) return;
  entries_.push_back({change, Clock::now(), binds});
  if (!binds) return;
  ++bindings_;
  last_binding_ = entries_.back().seen;
}

bool BindingBatch::IsOver() const {
  return !entries_.empty() && Clock::now() > std::min(last_binding_ + kLongestOvertaking,
                                                      entries_.front().seen + kLongestBatch);
}

void BindingBatch::Judge(cluster::Cluster& cluster, scheduler::KubernetesVersion version,
                         int64_t limit, Candidate& candidate) const {
  for (size_t i = entries_.size(); i-- > 0;)
    cluster.Follow({.old_pod = entries_[i].change.new_pod, .new_pod = entries_[i].change.old_pod});
  Replay replay(entries_, cluster, candidate.config, version);
  for (size_t i = 0; i < entries_.size(); ++i) {
    if (entries_[i].binds && limit-- > 0) Record(replay.Judge(i), candidate);
    cluster.Follow(entries_[i].change);
  }
}

}  // namespace rebalancer::analysis
