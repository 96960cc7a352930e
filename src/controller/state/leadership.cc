#include "state/leadership.h"

#include <algorithm>
#include <array>
#include <random>
#include <utility>

#include <fmt/format.h>
#include <glog/logging.h>

namespace rebalancer::controller {
namespace {

// Ours, and the one that `--leader-elect` and descheduler's own role go by.
constexpr std::array<std::string_view, 2> kUsualLeaseNames = {"rebalancer", "descheduler"};
constexpr std::chrono::minutes kClockSkew(1);
constexpr std::chrono::seconds kLongestOneShotWait(45);

std::string NewIdentity() {
  std::random_device random;
  return fmt::format("{}_{:08x}{:08x}", Hostname(), random(), random());
}

// Not found: the namespace is missing.
bool IsOutOfOurReach(const Status& status) {
  return absl::IsPermissionDenied(status) || absl::IsNotFound(status);
}

}  // namespace

// Other copies' holds on the Leases. Clocks differ, so a recent hold lapses only when we have seen
// it unchanged for its duration.
class Leadership::Rivals {
 public:
  enum class Verdict : uint8_t { kNone, kMayLapse, kLive };

  Verdict Observe(const Leases& leases, const std::string& identity) {
    Verdict verdict = Verdict::kNone;
    for (const auto& [key, lease] : leases) {
      if (lease.holder.empty() || lease.holder == identity) continue;
      LOG_IF(INFO, holds_.empty())
          << "Waiting for the Lease " << key.ns << "/" << key.name << ", held by " << lease.holder;
      const auto [place, added] = holds_.try_emplace(key, lease, Clock::now());
      auto& [known, since] = place->second;
      const bool renewed = known.renewed != lease.renewed || known.holder != lease.holder;
      if (renewed) place->second = {lease, Clock::now()};
      const bool long_dead =
          ParseTime(lease.renewed).value_or(Now()) + lease.duration + kClockSkew < Now();
      if (!renewed && (long_dead || Clock::now() >= since + lease.duration)) continue;
      verdict =
          std::max(verdict, renewed || lease.duration > kLongestOneShotWait ? Verdict::kLive
                                                                            : Verdict::kMayLapse);
    }
    return verdict;
  }

  bool any_seen() const { return !holds_.empty(); }

 private:
  std::map<Key, std::pair<Lease, Clock::time_point>> holds_;
};

Leadership::Leadership(const std::shared_ptr<kube::Credentials>& credentials, LeaseOptions options,
                       Cancellation cancellation)
    : credentials_(credentials),
      options_(std::move(options)),
      cancellation_(std::move(cancellation)),
      identity_(NewIdentity()) {}

Leadership::~Leadership() {
  StopRenewing();
  if (!MayEvict()) return;
  // Not cancellable, since this is what follows a SIGTERM.
  kube::ApiClient client(credentials_);
  ReleaseAll(client);
}

bool Leadership::MayEvict() const { return waived_ || Clock::now() < valid_until_.load(); }

Result<Leadership::Leases> Leadership::Survey(kube::ApiClient& client) const {
  Result<std::set<Key>> found = FindLeases(client, kUsualLeaseNames);
  const bool is_complete = found.ok();
  if (!is_complete && !absl::IsPermissionDenied(found.status())) return found.status();
  std::set<Key> keys = std::move(found).value_or(std::set<Key>());
  keys.insert(OwnKey());
  for (const std::string_view name : kUsualLeaseNames) {
    keys.insert({options_.ns, std::string(name)});
    if (!is_complete) keys.insert({kDefaultStateNamespace, std::string(name)});
  }

  Leases leases;
  for (const Key& key : keys) {
    Result<Lease> lease = GetLease(client, key);
    if (absl::IsPermissionDenied(lease.status()) && (key != OwnKey() || !options_.required))
      continue;
    RETURN_IF_ERROR(lease.status());
    // A copy that has not run yet will look for its Lease in our namespace, or find ours.
    if (lease->exists() || key.ns == options_.ns) leases.emplace(key, *std::move(lease));
  }
  return leases;
}

Status Leadership::TakeAll(kube::ApiClient& client, const Leases& leases) {
  const Clock::time_point began = Clock::now();
  held_.clear();
  watched_.clear();
  // Every copy goes in the same order, so of two that start together one gets them all.
  for (const auto& [key, lease] : leases) {
    const Status taken = PutLease(client, key, lease, identity_, options_.duration);
    if (IsOutOfOurReach(taken) && (key != OwnKey() || !options_.required)) {
      watched_.emplace(key, lease);
      continue;
    }
    RETURN_IF_ERROR(taken);
    held_.insert(key);
  }
  if (held_.empty()) return absl::PermissionDeniedError("we may not read and write it");

  // A copy in another namespace may have made its first Lease meanwhile.
  const Result<std::set<Key>> found = FindLeases(client, kUsualLeaseNames);
  if (!found.ok() && !absl::IsPermissionDenied(found.status())) return found.status();
  for (const Key& key : found.value_or(std::set<Key>())) {
    if (!leases.contains(key) && GetLease(client, key).ok())
      return absl::AbortedError("another copy has started");
  }
  valid_until_ = began + std::min(options_.renew_deadline, options_.duration);
  return absl::OkStatus();
}

Result<bool> Leadership::TryUntilDecided(Patience patience,
                                         const std::function<void()>& on_waiting) {
  kube::ApiClient client(credentials_, cancellation_);
  Rivals rivals;
  bool out_of_reach = false;
  do {
    const Result<Leases> leases = Survey(client);
    // A standby sits out an outage of the API server.
    if ((!leases.ok() || leases->empty()) && rivals.any_seen() &&
        patience == Patience::kWaitForEver) {
      LOG_IF(WARNING, !std::exchange(out_of_reach, true) && !cancellation_.IsCancelled())
          << "Could not read the Lease: "
          << (leases.ok() ? "permission denied" : MessageOf(leases.status()));
      continue;
    }
    out_of_reach = false;
    RETURN_IF_ERROR(leases.status());
    const bool was_waiting = rivals.any_seen();
    const Rivals::Verdict verdict = rivals.Observe(*leases, identity_);
    if (rivals.any_seen() && !was_waiting) {
      in_use_ = true;
      on_waiting();
    }
    if (verdict == Rivals::Verdict::kLive && patience == Patience::kGiveUpOnLiveHolder)
      return false;
    if (verdict != Rivals::Verdict::kNone) continue;

    const Status taken = TakeAll(client, *leases);
    if (taken.ok()) return true;
    kube::ApiClient uncancellable(credentials_);
    ReleaseAll(uncancellable);
    if (!absl::IsAborted(taken)) return taken;
  } while (
      cancellation_.SleepFor(std::min<Duration>(options_.retry_period, std::chrono::seconds(1))));
  return false;
}

Result<bool> Leadership::Acquire(Patience patience, const std::function<void()>& on_waiting) {
  // A waiver lasts one cycle, since an API server that is starting refuses everybody.
  const bool was_waived = waived_.exchange(false);
  if (MayEvict()) return true;
  StopRenewing();
  const Result<bool> acquired = TryUntilDecided(patience, on_waiting);
  if (!options_.required && !in_use_ && IsOutOfOurReach(acquired.status())) {
    LOG_IF(WARNING, !was_waived) << "We cannot take the Lease " << options_.ns << "/"
                                 << options_.name << ", so make sure that only one copy runs";
    return waived_ = true;
  }
  RETURN_IF_ERROR(WithContext(fmt::format("taking the Lease {}/{}", options_.ns, options_.name),
                              acquired.status()));
  if (*acquired) {
    in_use_ = true;
    stop_renewing_ = Cancellation();
    renewer_ = std::thread([this, stop = stop_renewing_] { KeepRenewing(stop); });
  }
  return *acquired;
}

Status Leadership::Renew(kube::ApiClient& client) {
  const Clock::time_point began = Clock::now();
  const auto lost = [this](const Key& key, const Lease& lease) {
    valid_until_ = Clock::time_point();
    return absl::AbortedError(
        fmt::format("{}/{} is now held by {:?}", key.ns, key.name, lease.holder));
  };
  for (const auto& [key, before] : watched_) {
    ASSIGN_OR_RETURN(const Lease lease, GetLease(client, key));
    if (!lease.holder.empty() && lease.renewed != before.renewed) return lost(key, lease);
  }
  for (const Key& key : held_) {
    ASSIGN_OR_RETURN(const Lease lease, GetLease(client, key));
    if (lease.exists() && lease.holder != identity_) return lost(key, lease);
    // Another install's has gone with its namespace.
    if (!lease.exists() && key.ns != options_.ns) continue;
    // Once they have lapsed, another copy may have acted; only Acquire starts afresh.
    if (!MayEvict()) return absl::DeadlineExceededError("it has lapsed");
    RETURN_IF_ERROR(PutLease(client, key, lease, identity_, options_.duration));
  }
  valid_until_ = began + std::min(options_.renew_deadline, options_.duration);
  return absl::OkStatus();
}

void Leadership::KeepRenewing(const Cancellation& stop) {
  kube::ApiClient client(credentials_, stop);
  while (stop.SleepFor(options_.retry_period) && MayEvict()) {
    const Status renewed = Renew(client);
    LOG_IF(WARNING, !renewed.ok() && !stop.IsCancelled())
        << "Could not renew the Lease: " << MessageOf(renewed);
  }
}

void Leadership::StopRenewing() {
  stop_renewing_.Cancel();
  if (renewer_.joinable()) renewer_.join();
}

void Leadership::ReleaseAll(kube::ApiClient& client) {
  for (const Key& key : std::exchange(held_, {})) {
    // A renewal that we have just abandoned may still get in between.
    for (int attempt = 0; attempt < 2; ++attempt) {
      const Result<Lease> lease = GetLease(client, key);
      if (!lease.ok()) return;
      if (lease->holder != identity_ ||
          !absl::IsAborted(PutLease(client, key, *lease, "", options_.duration)))
        break;
    }
  }
}

}  // namespace rebalancer::controller
