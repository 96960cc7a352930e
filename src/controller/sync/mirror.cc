#include "rebalancer/controller/mirror.h"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <utility>

#include <fmt/format.h>
#include <glog/logging.h>

#include "stamps.h"

namespace rebalancer::controller {
namespace {

using namespace std::chrono_literals;

// What a new watch has missed arrives just after it opens. We wait for a lull, which a busy cluster
// may never have.
constexpr auto kLull = 60ms;
constexpr auto kLongestCatchingUp = 1s;
// An API server that has just started refuses everybody, until it has read its roles.
constexpr auto kPassingRefusal = 10s;
constexpr Duration kFirstListDelay = 1s;
constexpr Duration kLongestListDelay = 30s;
constexpr Duration kLongestRetryAfter = 5min;
constexpr auto kForbiddenRecheck = 5min;

Status NotOpen() { return absl::UnavailableError("the watch is not open yet"); }

}  // namespace

// One kind's watch.
struct Feed {
  api::Kind kind;
  std::thread thread;
  Clock::time_point next_list;
  Duration list_delay = kFirstListDelay;
  // Guarded by the mirror's mutex.
  Status health = NotOpen();
  std::optional<Clock::time_point> open_since;
  Clock::time_point caught_up;
  Cancellation attempt;
  bool needs_list = false;
};

struct Mirror::State {
  State(const std::shared_ptr<kube::Credentials>& credentials, const Cancellation& parent)
      : credentials(credentials), client(credentials, parent) {}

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
    const auto enqueue = [&](api::ObjectChange&& change) {
      Publish([&] {
        changes.push_back(std::move(change));
        if (const Clock::time_point now = Clock::now(); now < feed.caught_up) {
          feed.caught_up = std::clamp<Clock::time_point>(now + kLull, feed.caught_up,
                                                         *feed.open_since + kLongestCatchingUp);
        }
      });
    };
    Duration delay = 0ms;
    Clock::time_point refused_since = Clock::time_point::max();
    while (cancellation.SleepFor(delay)) {
      const Cancellation attempt = cancellation.Child();
      Publish([&] { feed.attempt = attempt; });
      const auto on_open = [&] {
        Publish([&] {
          if (!attempt.IsCancelled()) feed.health = absl::OkStatus();
          feed.open_since = Clock::now();
          // A server in trouble may be slow to send the backlog, or to say that it has none.
          feed.caught_up = *feed.open_since + (delay > 0ms ? kLongestCatchingUp : kLull);
        });
      };
      const Clock::time_point began = Clock::now();
      kube::WatchResult result = kube::ApiClient(credentials, attempt)
                                     .Watch(feed.kind, version, enqueue, {.on_open = on_open});
      version = std::move(result.resource_version);
      if (!absl::IsPermissionDenied(result.error)) {
        refused_since = Clock::time_point::max();
      } else if (feed.open_since) {
        refused_since = std::min(refused_since, began);
        if (began < refused_since + kPassingRefusal)
          result.error = absl::UnavailableError(result.error.message());
      }
      const bool failed = !result.error.ok() && !attempt.IsCancelled();
      const bool needs_list =
          result.end == kube::WatchResult::End::kExpired || absl::IsPermissionDenied(result.error);
      // Even a normal end leaves a gap, until the next watch is open.
      Publish([&] {
        feed.health = failed ? result.error : NotOpen();
        feed.needs_list = needs_list;
      });
      if (needs_list) return;
      const bool troubled = failed || (!attempt.IsCancelled() && Clock::now() < began + 1s);
      delay = troubled ? std::clamp<Duration>(delay * 2, 100ms, 3s) : 0ms;
      delay = std::clamp<Duration>(result.retry_after, delay, kLongestRetryAfter);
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
    VLOG(1) << "Listing " << api::InfoOf(feed.kind).resource << " again";
    if (feed.thread.joinable()) feed.thread.join();
    DropCluster();
    cluster::Store& store = *reading.store;
    store.Clear(feed.kind);
    const auto put = [&](api::Object&& object) { store.Put(std::move(object)); };
    // A kind that we may list but not watch would go stale, so it counts as forbidden too.
    const Result<std::string> version =
        absl::IsPermissionDenied(feed.health) && !IsEssential(feed.kind)
            ? feed.health
            : client.List(feed.kind, put, kube::Freshness::kCurrent);
    const bool forbidden = absl::IsPermissionDenied(version.status()) && !IsEssential(feed.kind);
    // Even winding up must not conclude from part of a list that an object is gone.
    const auto lacking = forbidden ? cluster::Coverage::kForbidden : cluster::Coverage::kAbsent;
    store.SetCoverage(feed.kind, version.ok() ? cluster::Coverage::kComplete : lacking);
    std::erase(reading.origin.forbidden, feed.kind);
    if (forbidden) reading.origin.forbidden.push_back(feed.kind);
    feed.next_list = Clock::now() + (forbidden ? kForbiddenRecheck : feed.list_delay);
    feed.list_delay = std::min(2 * feed.list_delay, kLongestListDelay);
    health = WithContext("listing again", version.ok() || forbidden ? NotOpen() : version.status());

    const std::lock_guard lock(mutex);
    feed.health = forbidden ? absl::OkStatus() : health;
    feed.needs_list = !version.ok();
    if (forbidden) feed.open_since.reset();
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
  // Of the watches. They outlast the caller's, since winding up needs a view too.
  Cancellation cancellation;
  kube::ApiClient client;
  Reading reading;
  std::unique_ptr<cluster::Cluster> cluster;
  uint64_t built_at_revision = 0;
  uint64_t generation = 1;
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
    Feed& feed = state->feeds.emplace_back(Feed{info.kind});
    if (state->reading.store->coverage(info.kind) == cluster::Coverage::kForbidden) {
      feed = {.kind = info.kind,
              .next_list = Clock::now() + kForbiddenRecheck,
              .health = absl::OkStatus(),
              .needs_list = true};
    } else {
      state->StartWatch(feed, versions[static_cast<size_t>(info.kind)]);
    }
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
    const Clock::time_point now = Clock::now();
    for (Feed& feed : state.feeds) {
      if (feed.needs_list && now >= feed.next_list) expired.push_back(&feed);
      if (now < feed.caught_up) {
        state.health.Update(NotOpen());
      } else if (feed.health.ok()) {
        feed.list_delay = kFirstListDelay;
      }
      if (feed.health.ok() || absl::IsPermissionDenied(state.health)) continue;
      if (absl::IsPermissionDenied(feed.health) && !IsEssential(feed.kind)) {
        state.health = NotOpen();
      } else {
        state.health = WithContext(
            fmt::format("keeping up with {}", api::InfoOf(feed.kind).resource), feed.health);
      }
    }
  }
  for (; !changes.empty(); changes.pop_front()) state.Apply(std::move(changes.front()), observer);
  const Status before_listing = state.health;
  for (Feed* feed : expired) state.Relist(*feed);
  // A list that succeeds does not mend a watch that we may not open.
  if (absl::IsPermissionDenied(before_listing)) state.health = before_listing;
}

void Mirror::ReopenWatches() {
  const std::lock_guard lock(state_->mutex);
  for (Feed& feed : state_->feeds) {
    if (feed.needs_list) continue;
    feed.attempt.Cancel();
    feed.health = NotOpen();
  }
}

Status Mirror::Health() const { return state_->health; }

const cluster::Store& Mirror::store() const { return *state_->reading.store; }

const api::Origin& Mirror::origin() const { return state_->reading.origin; }

cluster::Cluster& Mirror::cluster() {
  if (state_->cluster == nullptr) {
    state_->cluster = std::make_unique<cluster::Cluster>(store());
    state_->built_at_revision = store().revision();
  }
  return *state_->cluster;
}

uint64_t Mirror::generation() const { return state_->generation; }

void Mirror::Reset() {
  if (state_->cluster != nullptr && state_->built_at_revision == store().revision() &&
      state_->cluster->IsAsStored()) {
    return;
  }
  state_->DropCluster();
  state_->reading.store->Sweep();
}

}  // namespace rebalancer::controller
