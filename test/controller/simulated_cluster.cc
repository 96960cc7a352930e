#include "controller/simulated_cluster.h"

#include <algorithm>
#include <tuple>

#include <glog/logging.h>

#include "rebalancer/api/annotations.h"
#include "rebalancer/document/document.h"
#include "rebalancer/scheduler/scheduler.h"

namespace rebalancer::test {
namespace {

using kube::EvictionOutcome;

constexpr Duration kSimulatedTick = 250ms;

const std::string& AppOf(const api::Pod& pod) { return *api::Find(pod.metadata.labels, "app"); }

bool IsReady(const api::Pod& pod) {
  return !pod.metadata.deletion_timestamp &&
         std::ranges::any_of(pod.status.conditions, [](const api::Condition& one) {
           return one.type == "Ready" && one.status == api::ConditionStatus::kTrue;
         });
}

void Merge(const std::string& body, const document::Value& changes, api::StringMap& map) {
  std::erase_if(map, [&](const auto& entry) {
    return body.find('"' + entry.first + "\":null") != std::string::npos;
  });
  for (const auto& [key, value] : changes.Entries()) Set(map, key, *value.String());
}

}  // namespace

// What one process of rebalancer sees and can do.
class SimulatedCluster::Process final : public controller::Environment, controller::SteeringApi {
 public:
  Process(SimulatedCluster& world, controller::Metrics& metrics)
      : Environment({world.settings, world.pacing}, metrics),
        world_(world),
        store_(world.Stored()),
        cluster_(std::in_place, *store_),
        paused_(world.paused) {
    memory = world.StoredState();
    world.changes_.clear();
  }

  Instant Now() const override { return world_.now; }
  bool IsCancelled() const override { return world_.cancelled; }
  void BeginWindUp() override {}
  cluster::Cluster& cluster() override { return *cluster_; }
  uint64_t generation() const override { return generation_; }
  void ReopenWatches() override {}
  bool HoldsLease() const override { return true; }
  Status Recollect() override { return absl::OkStatus(); }

  controller::PauseState pause() const override {
    using enum controller::PauseState;
    if (world_.pause_is_unreadable) return kUnreadable;
    return paused_ ? kPaused : kRunning;
  }

  Status Sync(Duration wait, Instant, const PodObserver& observer) override {
    world_.on_step();
    if (wait > 0ms) world_.Tick();
    paused_ = world_.paused;
    for (auto& changes = world_.changes_; !changes.empty() && changes.front().first <= Now();
         changes.pop_front()) {
      const api::ObjectChange& change = changes.front().second;
      const cluster::StoreChange effect = change.type == api::ObjectChange::Type::kDeleted
                                              ? store_->Erase(change.object)
                                              : store_->Put(change.object);
      if (effect.needs_rebuild) {
        cluster_.emplace(*store_);
        ++generation_;
        continue;
      }
      if (effect.old_pod == nullptr && effect.new_pod == nullptr) continue;
      cluster_->Follow(effect);
      observer(effect);
    }
    return absl::OkStatus();
  }

  Status Remember() override {
    if (memory == stored_) return absl::OkStatus();
    return Write([&] {
      world_.state = FormatMemory(memory);
      stored_ = memory;
      return absl::OkStatus();
    });
  }

  Status Patch(const planner::PodPatch& patch) override {
    return Write([&] { return world_.Patch(patch); });
  }

  kube::EvictionResult Evict(const kube::EvictionRequest& request) override {
    world_.on_step();
    if (auto answer = world_.on_eviction ? world_.on_eviction(request) : std::nullopt)
      return *answer;
    const kube::EvictionResult answer = world_.Evict(request);
    world_.on_step();
    return world_.loses_answer() ? kube::EvictionResult{EvictionOutcome::kUnknown} : answer;
  }

  Status FindConfigMap(const std::string&, const std::string& name) override {
    return world_.config_maps.contains(name) ? absl::OkStatus() : absl::NotFoundError(name);
  }

  controller::SteeringApi& steering() override { return *this; }

 private:
  Status CheckRights() override { return absl::OkStatus(); }

  Result<std::string> CreatePodMove(const planner::Move& move,
                                    const planner::Steer& steer) override {
    RETURN_IF_ERROR(world_.steering_status);
    PodMove made = {std::to_string(++world_.created_),
                    move.pod->uid,
                    steer.name.substr(0, steer.name.find('-')),
                    {},
                    Now()};
    for (const planner::Name& node : move.to) made.nodes.insert(*node);
    RETURN_IF_ERROR(Write([&] {
      world_.pod_moves.push_back(made);
      return absl::OkStatus();
    }));
    return made.name;
  }

  Status DeleteWhere(const std::function<bool(const PodMove&)>& test) {
    return Write([&] {
      std::erase_if(world_.pod_moves, test);
      return absl::OkStatus();
    });
  }

  Status DeletePodMoves(const cluster::PodRecord& victim, const std::string& except) override {
    return DeleteWhere(
        [&](const PodMove& one) { return one.victim == victim.uid && one.name != except; });
  }

  Status DeleteAllPodMoves() override {
    return DeleteWhere([](const PodMove&) { return true; });
  }

  Result<bool> FailedToBind(const std::string&, const std::string& pod) override {
    return world_.lives_.contains(pod) && world_.lives_.at(pod).refusals > 0;
  }

  Status Nominate(const cluster::PodRecord& pod, const std::string& node) override {
    return Write([&] {
      for (api::Pod& stored : world_.pods) {
        if (stored.metadata.uid != pod.uid || !world_.scheduler_heeds_nominations) continue;
        stored.status.nominated_node_name = node;
        world_.Publish(stored);
      }
      return absl::OkStatus();
    });
  }

  Status SetFence(const std::string& name, std::optional<Time> until) override {
    return Write([&] {
      std::erase_if(world_.node(name).taints,
                    [](const api::Taint& taint) { return taint.key == cluster::kFenceTaint; });
      if (until)
        world_.Taint(name, std::string(cluster::kFenceTaint),
                     std::to_string(until->time_since_epoch().count()));
      world_.Publish(world_.node(name));
      return absl::OkStatus();
    });
  }

  Status Write(const std::function<Status()>& write) {
    world_.on_step();
    RETURN_IF_ERROR(world_.on_write());
    const Status status = write();
    world_.on_step();
    return world_.loses_answer() ? absl::UnavailableError("no answer") : status;
  }

  SimulatedCluster& world_;
  std::unique_ptr<cluster::Store> store_;
  std::optional<cluster::Cluster> cluster_;
  uint64_t generation_ = 1;
  bool paused_;
  std::optional<controller::Memory> stored_;
};

std::optional<analysis::CycleReport> SimulatedCluster::Run(Duration timeout) {
  FLAGS_minloglevel = google::GLOG_ERROR;
  for (const api::Pod& pod : pods) templates_.try_emplace(AppOf(pod), pod);
  CountBudgets();
  cancelled = false;
  controller::Metrics counters;
  Process process(*this, counters);
  controller::CycleStart start = {
      .circumstances = circumstances, .deadline = now + timeout, .watches_opened = now};
  start.circumstances.now = Seconds();
  process.memory.Impose(start.circumstances);
  std::optional<analysis::CycleReport> report;
  try {
    status = RunCycle(process, std::move(start), [&](const auto& made) { report = made; });
  } catch (const Killed&) {
    return std::nullopt;
  }
  events.clear();
  for (const auto& event : process.events.queued()) events.push_back(event.body);
  metrics = counters.Text();
  return report;
}

void SimulatedCluster::Pass(Duration time) {
  for (const api::Pod& pod : pods) templates_.try_emplace(AppOf(pod), pod);
  // In long strides once all that was under way has had its time.
  const Instant end = now + time;
  for (int ticks = 0; now < end; ++ticks) {
    const bool refused = std::ranges::any_of(pods, [](const api::Pod& pod) {
      return std::ranges::any_of(pod.status.conditions, cluster::IsSchedulerError);
    });
    if (ticks > 12 && !refused)
      now = std::max(now, std::min(now + (end - now) / 2, end - kSimulatedTick));
    Tick();
  }
}

std::vector<const api::Pod*> SimulatedCluster::PodsOf(const std::string& app) const {
  std::vector<const api::Pod*> found;
  for (const api::Pod& pod : pods) {
    if (!pod.metadata.deletion_timestamp && AppOf(pod) == app) found.push_back(&pod);
  }
  return found;
}

int SimulatedCluster::ReadyOf(const std::string& app) const {
  return std::ranges::count_if(PodsOf(app), [](const api::Pod* pod) { return IsReady(*pod); });
}

int SimulatedCluster::ReleasedPods() const {
  return std::ranges::count_if(pods, [](const api::Pod& pod) {
    return !pod.metadata.deletion_timestamp &&
           api::Find(pod.metadata.annotations, api::annotation::kReleased) != nullptr;
  });
}

Strings SimulatedCluster::FencedNodes() const {
  Strings names;
  for (const api::Node& node : nodes) {
    if (std::ranges::count(node.taints, cluster::kFenceTaint, &api::Taint::key) > 0)
      names.push_back(node.metadata.name);
  }
  return names;
}

void SimulatedCluster::AddPending(const App& app) {
  PlaceNowhere(app);
  lives_[pods.back().metadata.name] = {now};
  Publish(pods.back());
}

void SimulatedCluster::Publish(api::Object object, api::ObjectChange::Type type) {
  changes_.emplace_back(now + watch_delay, api::ObjectChange{type, std::move(object)});
}

void SimulatedCluster::Delete(const std::string& name) {
  pod(name).metadata.deletion_timestamp = Seconds();
  lives_[name].since = now;
  Publish(pod(name));
}

void SimulatedCluster::Arrive(const std::string& node, const std::string& cpu) {
  Occupy(node, cpu);
  visitor_ = pods.back().metadata.name;
  Publish(pods.back());
}

void SimulatedCluster::Leave() {
  if (visitor_.empty()) return;
  const api::Pod& visitor = pod(std::exchange(visitor_, ""));
  Publish(visitor, api::ObjectChange::Type::kDeleted);
  pods.erase(pods.begin() + (&visitor - pods.data()));
}

void SimulatedCluster::Tick() {
  now += kSimulatedTick;
  std::erase_if(pods, [&](const api::Pod& pod) {
    const bool gone = pod.metadata.deletion_timestamp &&
                      now >= lives_[pod.metadata.name].since + conduct[AppOf(pod)].gone_after;
    if (gone) Publish(pod, api::ObjectChange::Type::kDeleted);
    return gone;
  });
  for (const api::Object& object : others) {
    if (const auto* owner = std::get_if<api::ReplicaSet>(&object)) Reconcile(*owner);
  }
  for (api::Pod& pod : pods) {
    if (pod.metadata.deletion_timestamp || !lives_.contains(pod.metadata.name)) continue;
    if (pod.spec.node_name.empty())
      Schedule(pod);
    else
      RunContainers(pod);
  }
  CountBudgets();
}

void SimulatedCluster::Reconcile(const api::ReplicaSet& owner) {
  const std::string app = owner.metadata.name.substr(0, owner.metadata.name.rfind('-'));
  std::vector<const api::Pod*> own = PodsOf(app);
  std::erase_if(own, [](const api::Pod* pod) {
    return api::Find(pod->metadata.labels, cluster::kTemplateHashLabel) == nullptr;
  });
  if (std::ssize(own) > owner.replicas) {
    // Among equals it takes the oldest, which is the worst that Kubernetes can do to us.
    const auto worth = [](const api::Pod* pod) {
      return std::tuple(
          !pod->spec.node_name.empty(), IsReady(*pod),
          api::Find(pod->metadata.annotations, api::annotation::kDeletionCost) == nullptr,
          api::Find(pod->metadata.annotations, "restored") == nullptr);
    };
    Delete(removed_by_owner.emplace_back(std::ranges::min(own, {}, worth)->metadata.name));
  }
  if (std::ssize(own) >= owner.replicas) {
    short_since_.erase(app);
  } else if (now >= short_since_.try_emplace(app, now).first->second + conduct[app].created_after) {
    api::Pod& pod = pods.emplace_back(templates_.at(app));
    pod.metadata.uid = pod.metadata.name = app + "-new" + std::to_string(++created_);
    pod.metadata.creation_timestamp = Seconds();
    pod.spec.node_name.clear();
    if (conduct[app].gated) pod.spec.scheduling_gates = {{"wait"}};
    pod.status = {};
    lives_[pod.metadata.name] = {now};
    Publish(pod);
  }
}

std::string SimulatedCluster::ChooseNode(const api::Pod& pod) {
  const std::string& nominated = pod.status.nominated_node_name;
  const std::string& favourite = conduct[AppOf(pod)].lands_on;
  if (nominated.empty() && !favourite.empty()) return favourite;
  const auto store = Stored();
  cluster::Cluster cluster(*store);
  const scheduler::Scheduler scheduler(cluster, settings.scheduler, circumstances.version);
  const cluster::Pod& waiting =
      *cluster.FindPod(*store->FindPod(pod.metadata.ns, pod.metadata.name));
  cluster.SetState(waiting, {.identity = waiting.identity});
  const scheduler::Prediction prediction = scheduler.Predict(scheduler::Incoming::Like(waiting));
  if (!nominated.empty() &&
      prediction.feasibility.nodes().Contains(cluster.nodes().Find(nominated)))
    return nominated;
  if (!favourite.empty() || !prediction.fits()) return favourite;
  return cluster.nodes().NameOf(prediction.landings.front().node);
}

bool SimulatedCluster::RefusesBinding(api::Pod& pod, const std::string& node) {
  Life& life = lives_[pod.metadata.name];
  if (life.first_refused) longest_refusal = std::max(longest_refusal, now - *life.first_refused);
  if (std::ranges::none_of(pod_moves, [&](const PodMove& one) {
        return one.app == AppOf(pod) && now < one.made + controller::kPodMoveLife &&
               !one.nodes.contains(node);
      }))
    return false;
  life.first_refused = life.first_refused.value_or(now);
  life.next_attempt = now + std::min<Duration>(1s * (1 << life.refusals++), 10s);
  pod.status = {
      .conditions = {{"PodScheduled", api::ConditionStatus::kFalse, "SchedulerError", Seconds()}}};
  Publish(pod);
  return true;
}

void SimulatedCluster::Schedule(api::Pod& pod) {
  if (!pod.spec.scheduling_gates.empty() || now < lives_[pod.metadata.name].next_attempt) return;
  const std::string node = ChooseNode(pod);
  if (!node.empty() && RefusesBinding(pod, node)) return;
  pod.spec.node_name = node;
  if (node.empty() && !std::exchange(pod.status.nominated_node_name, "").empty()) Publish(pod);
  if (pod.spec.node_name.empty() && !pod.status.conditions.empty()) return;
  pod.status.conditions.clear();
  if (pod.spec.node_name.empty())
    pod.status.conditions = {
        {"PodScheduled", api::ConditionStatus::kFalse, "Unschedulable", Seconds()}};
  lives_[pod.metadata.name].since = now;
  Publish(pod);
}

void SimulatedCluster::RunContainers(api::Pod& pod) {
  Life& life = lives_[pod.metadata.name];
  const Conduct& how = conduct[AppOf(pod)];
  const auto is_due = [&](std::optional<Duration> delay) {
    return IsReady(pod) && delay && now >= life.since + *delay;
  };
  if (!life.was_ready && now >= life.since + how.ready_after) {
    life = {now, true};
    pod.status = RunningSince(Seconds());
  } else if (is_due(how.crashes_after)) {
    pod.status.conditions.front() = {"Ready", api::ConditionStatus::kFalse, "", Seconds()};
    ++pod.status.container_statuses.front().restart_count;
  } else if (is_due(how.restarts_after) &&
             pod.status.container_statuses.front().restart_count == 0) {
    ++pod.status.container_statuses.front().restart_count;
  } else {
    return;
  }
  Publish(pod);
}

void SimulatedCluster::CountBudgets() {
  for (api::Object& object : others) {
    auto* budget = std::get_if<api::PodDisruptionBudget>(&object);
    if (budget == nullptr) continue;
    const auto allowed = static_cast<int32_t>(
        std::max<int64_t>(0, ReadyOf(budget->metadata.name) - budget->min_available->value));
    if (budget->observed_generation == 1 && budget->disruptions_allowed == allowed) continue;
    budget->observed_generation = 1;
    budget->disruptions_allowed = allowed;
    Publish(*budget);
  }
}

// It leaves budgets to the caller, so that a test can see whether one would have been passed.
kube::EvictionResult SimulatedCluster::Evict(const kube::EvictionRequest& request) {
  const auto found =
      std::ranges::find(pods, request.uid, [](const api::Pod& pod) { return pod.metadata.uid; });
  if (found == pods.end()) return {EvictionOutcome::kGone};
  if (!request.dry_run && !found->metadata.deletion_timestamp) {
    const std::string app = AppOf(*found);
    on_evicted(app);
    evictions.push_back({request.name, app, now});
    Delete(request.name);
  }
  return {EvictionOutcome::kAccepted};
}

Status SimulatedCluster::Patch(const planner::PodPatch& patch) {
  const auto found =
      std::ranges::find(pods, patch.pod->uid, [](const api::Pod& pod) { return pod.metadata.uid; });
  if (found == pods.end()) return absl::NotFoundError(patch.pod->name);
  ASSIGN_OR_RETURN(const auto body, document::Document::ParseReply(patch.body, "the patch"));
  const document::Value metadata = body.Root()["metadata"];
  Merge(patch.body, metadata["labels"], found->metadata.labels);
  Merge(patch.body, metadata["annotations"], found->metadata.annotations);
  if (const auto owners = metadata["ownerReferences"].Items(); !owners.empty()) {
    const auto field = [&](const char* name) { return *owners[0][name].String(); };
    const bool restores = owners[0]["controller"].Bool().value_or(false);
    found->metadata.owner_references = {{.api_version = field("apiVersion"),
                                         .kind = field("kind"),
                                         .name = field("name"),
                                         .uid = field("uid"),
                                         .controller = restores}};
    if (restores) Set(found->metadata.annotations, "restored", "true");
  }
  Publish(*found);
  return absl::OkStatus();
}

}  // namespace rebalancer::test
