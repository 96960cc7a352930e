#include "rebalancer/controller/mirror.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <utility>

#include <fmt/format.h>
#include <glog/logging.h>

namespace rebalancer::controller {
namespace {

using namespace std::chrono_literals;

// One kind's watch.
struct Feed {
  api::Kind kind;
  std::thread thread;
  // Guarded by the mirror's mutex.
  Status health = absl::UnavailableError("the watch has not begun");
  bool expired = false;
};

}  // namespace

struct Mirror::State {
  State(const std::shared_ptr<kube::Credentials>& credentials, const Cancellation& parent)
      : credentials(credentials), cancellation(parent.Child()), client(credentials, cancellation) {}

  template <typename Change>
  void Publish(Change change) {
    {
      const std::lock_guard lock(mutex);
      change();
      news = true;
    }
    arrived.notify_one();
  }

  void Watch(Feed& feed, std::string version) {
    kube::ApiClient own_client(credentials, cancellation);
    const kube::WatchOptions options = {
        .on_open = [&] { Publish([&] { feed.health = absl::OkStatus(); }); }};
    const auto enqueue = [&](api::ObjectChange&& change) {
      Publish([&] { changes.push_back(std::move(change)); });
    };
    Duration delay = 50ms;
    while (!cancellation.IsCancelled()) {
      kube::WatchResult result = own_client.Watch(feed.kind, version, enqueue, options);
      version = std::move(result.resource_version);
      if (result.end == kube::WatchResult::End::kExpired ||
          absl::IsPermissionDenied(result.error)) {
        Publish([&] {
          feed.health =
              result.error.ok() ? absl::OutOfRangeError("the watch expired") : result.error;
          feed.expired = true;
        });
        return;
      }
      // Even a normal end leaves a gap, until the next watch is open.
      const bool failed = result.end == kube::WatchResult::End::kFailed;
      Publish([&] {
        feed.health = failed ? result.error : absl::UnavailableError("the watch is being renewed");
      });
      delay = failed ? std::min<Duration>(delay * 2, 5s) : 50ms;
      cancellation.SleepFor(delay);
    }
  }

  void StartWatch(Feed& feed, const std::string& version) {
    feed.thread = std::thread([this, &feed, version] { Watch(feed, version); });
  }

  void DropCluster() {
    cluster.reset();
    ++generation;
  }

  // The store holds part of a list until this succeeds, and the feed stays unhealthy meanwhile.
  void Relist(Feed& feed) {
    if (feed.thread.joinable()) feed.thread.join();
    DropCluster();
    cluster::Store& store = *reading.store;
    store.Clear(feed.kind);
    const auto put = [&](api::Object&& object) { store.Put(std::move(object)); };
    const Result<std::string> version = client.List(feed.kind, put, kube::Freshness::kCurrent);
    next_relist = std::chrono::steady_clock::now() + 1s;
    const std::lock_guard lock(mutex);
    feed.health =
        version.ok() ? absl::UnavailableError("the watch has not begun") : version.status();
    feed.expired = !version.ok();
    if (version.ok()) StartWatch(feed, *version);
  }

  void Apply(api::ObjectChange change, const Observer& observer) {
    if (observer.before) observer.before(change);
    cluster::Store& store = *reading.store;
    const bool deleted = change.type == api::ObjectChange::Type::kDeleted;
    const cluster::StoreChange effect =
        deleted ? store.Erase(change.object) : store.Put(std::move(change.object));
    if (effect.needs_rebuild) DropCluster();
    if (effect.old_pod == nullptr && effect.new_pod == nullptr) return;
    if (cluster != nullptr) cluster->Follow(effect);
    if (observer.after_pod) observer.after_pod(effect);
  }

  std::shared_ptr<kube::Credentials> credentials;
  Cancellation cancellation;
  kube::ApiClient client;
  Reading reading;
  std::unique_ptr<cluster::Cluster> cluster;
  uint64_t generation = 1;
  std::chrono::steady_clock::time_point next_relist;
  // As of the last Sync, so that it speaks of the changes that have been applied.
  Status health = absl::UnavailableError("the watches have not begun");

  std::mutex mutex;
  std::condition_variable arrived;
  bool news = false;
  std::deque<api::ObjectChange> changes;
  std::deque<Feed> feeds;
};

Mirror::Mirror(std::unique_ptr<State> state) : state_(std::move(state)) {}

Result<std::unique_ptr<Mirror>> Mirror::Start(const std::shared_ptr<kube::Credentials>& credentials,
                                              kube::Freshness freshness,
                                              const Cancellation& cancellation) {
  auto state = std::make_unique<State>(credentials, cancellation);
  ResourceVersions versions;
  ASSIGN_OR_RETURN(state->reading, ReadCluster(state->client, freshness, &versions));
  for (const api::KindInfo& info : api::AllKinds()) {
    if (state->reading.store->coverage(info.kind) == cluster::Coverage::kForbidden) continue;
    state->StartWatch(state->feeds.emplace_back(Feed{info.kind}),
                      versions[static_cast<size_t>(info.kind)]);
  }
  return std::unique_ptr<Mirror>(new Mirror(std::move(state)));
}

Mirror::~Mirror() {
  state_->cancellation.Cancel();
  for (Feed& feed : state_->feeds) {
    if (feed.thread.joinable()) feed.thread.join();
  }
}

void Mirror::Sync(Duration wait, const Observer& observer) {
  State& state = *state_;
  std::deque<api::ObjectChange> changes;
  std::vector<Feed*> expired;
  {
    std::unique_lock lock(state.mutex);
    state.arrived.wait_for(lock, wait, [&] { return state.news; });
    state.news = false;
    changes.swap(state.changes);
    state.health = absl::OkStatus();
    for (Feed& feed : state.feeds) {
      if (feed.expired) expired.push_back(&feed);
      if (!feed.health.ok())
        state.health = WithContext(
            fmt::format("keeping up with {}", api::InfoOf(feed.kind).resource), feed.health);
    }
  }
  for (; !changes.empty(); changes.pop_front()) state.Apply(std::move(changes.front()), observer);
  if (std::chrono::steady_clock::now() < state.next_relist) return;
  for (Feed* feed : expired) {
    VLOG(1) << "Listing " << api::InfoOf(feed->kind).resource << " again";
    state.Relist(*feed);
  }
}

Status Mirror::Health() const { return state_->health; }

const cluster::Store& Mirror::store() const { return *state_->reading.store; }

const api::Origin& Mirror::origin() const { return state_->reading.origin; }

cluster::Cluster& Mirror::cluster() {
  if (state_->cluster == nullptr) state_->cluster = std::make_unique<cluster::Cluster>(store());
  return *state_->cluster;
}

uint64_t Mirror::generation() const { return state_->generation; }

void Mirror::Reset() {
  state_->DropCluster();
  state_->reading.store->Sweep();
}

}  // namespace rebalancer::controller
