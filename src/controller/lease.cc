#include "lease.h"

#include <random>
#include <utility>

#include <fmt/format.h>
#include <glog/logging.h>

#include "rebalancer/base/json_writer.h"

namespace rebalancer::controller {
namespace {

constexpr const char* kLeaseApi = "coordination.k8s.io/v1";
constexpr std::chrono::seconds kLeaseCallTimeout(3);

constexpr std::chrono::minutes kClockSkew(1);
constexpr std::chrono::seconds kLongestOneShotWait(45);

std::string NewIdentity() {
  std::random_device random;
  return fmt::format("{}_{:08x}{:08x}", Hostname(), random(), random());
}

}  // namespace

Lease::Lease(const std::shared_ptr<kube::Credentials>& credentials, LeaseOptions options,
             Cancellation cancellation)
    : credentials_(credentials),
      options_(std::move(options)),
      cancellation_(std::move(cancellation)),
      identity_(NewIdentity()) {}

Lease::~Lease() {
  StopRenewing();
  if (waived_ || !MayEvict()) return;
  // Not cancellable, since this is what follows a SIGTERM.
  kube::ApiClient client(credentials_);
  // A renewal that we have just abandoned may still get in between.
  for (int attempt = 0; attempt < 2; ++attempt) {
    const Result<Record> seen = Get(client);
    if (!seen.ok() || seen->holder != identity_ || !absl::IsAborted(Write(client, *seen, "")))
      return;
  }
}

bool Lease::MayEvict() const { return waived_ || Clock::now() < valid_until_.load(); }

Result<Lease::Record> Lease::Get(kube::ApiClient& client) const {
  const Result<document::Document> reply =
      client.SendJson({.path = kube::ResourcePath(kLeaseApi, "leases", options_.ns, options_.name),
                       .timeout = kLeaseCallTimeout});
  if (absl::IsNotFound(reply.status())) return Record();
  RETURN_IF_ERROR(reply.status());
  const document::Value spec = reply->Root()["spec"];
  return Record{
      .resource_version = reply->Root()["metadata"]["resourceVersion"].String().value_or(""),
      .holder = spec["holderIdentity"].String().value_or(""),
      .renewed = spec["renewTime"].String().value_or(""),
      .duration = std::chrono::seconds(spec["leaseDurationSeconds"].Int().value_or(0)),
      .transitions = spec["leaseTransitions"].Int().value_or(0),
  };
}

Status Lease::Write(kube::ApiClient& client, const Record& seen, const std::string& holder) {
  const Clock::time_point began = Clock::now();
  const bool exists = !seen.resource_version.empty();
  const bool takes_over = seen.holder != identity_;
  if (takes_over) acquired_at_ = MicroTimeNow();
  JsonWriter json;
  json.BeginObject().Field("apiVersion", kLeaseApi).Field("kind", "Lease");
  json.BeginObject("metadata")
      .Field("name", options_.name)
      .Field("resourceVersion", seen.resource_version)
      .End();
  json.BeginObject("spec")
      .Field("holderIdentity", holder)
      .Field("leaseDurationSeconds",
             std::chrono::ceil<std::chrono::seconds>(options_.duration).count())
      .Field("acquireTime", acquired_at_)
      .Field("renewTime", MicroTimeNow())
      .Field("leaseTransitions", seen.transitions + (exists && takes_over ? 1 : 0));
  RETURN_IF_ERROR(client
                      .SendJson({.method = exists ? kube::Method::kPut : kube::Method::kPost,
                                 .path = kube::ResourcePath(kLeaseApi, "leases", options_.ns,
                                                            exists ? options_.name : ""),
                                 .body = json.End().End().Text(),
                                 .timeout = kLeaseCallTimeout})
                      .status());
  valid_until_ = began + std::min(options_.renew_deadline, options_.duration);
  return absl::OkStatus();
}

Result<bool> Lease::TryUntilDecided(Patience patience, const std::function<void()>& on_waiting) {
  kube::ApiClient client(credentials_, cancellation_);
  std::optional<Record> watched;
  Clock::time_point watched_since;
  bool out_of_reach = false;
  do {
    const Result<Record> read = Get(client);
    // A standby sits out an outage of the API server.
    if (!read.ok() && watched && patience == Patience::kWaitForEver) {
      LOG_IF(WARNING, !std::exchange(out_of_reach, true) && !cancellation_.IsCancelled())
          << "Could not read the Lease: " << MessageOf(read.status());
      continue;
    }
    out_of_reach = false;
    ASSIGN_OR_RETURN(const Record seen, read);
    const bool taken = !seen.holder.empty() && seen.holder != identity_;
    // Clocks differ, so a recent lease lapses only when we have seen it unchanged for its duration.
    if (taken && (!watched || watched->renewed != seen.renewed || watched->holder != seen.holder)) {
      if (watched && patience == Patience::kGiveUpOnLiveHolder) return false;
      LOG_IF(INFO, !watched) << "Waiting for the Lease " << options_.ns << "/" << options_.name
                             << ", held by " << seen.holder;
      if (!watched) on_waiting();
      in_use_ = true;
      watched = seen;
      watched_since = Clock::now();
    }
    const bool long_dead =
        ParseTime(seen.renewed).value_or(Now()) + seen.duration + kClockSkew < Now();
    if (taken && !long_dead && Clock::now() < watched_since + seen.duration) {
      if (patience == Patience::kGiveUpOnLiveHolder && seen.duration > kLongestOneShotWait)
        return false;
      continue;
    }
    const Status written = Write(client, seen, identity_);
    if (written.ok()) return true;
    if (!absl::IsAborted(written)) return written;
  } while (
      cancellation_.SleepFor(std::min<Duration>(options_.retry_period, std::chrono::seconds(1))));
  return false;
}

Result<bool> Lease::Acquire(Patience patience, const std::function<void()>& on_waiting) {
  // A waiver lasts one cycle, since an API server that is starting refuses everybody.
  const bool was_waived = waived_.exchange(false);
  if (MayEvict()) return true;
  StopRenewing();
  const Result<bool> acquired = TryUntilDecided(patience, on_waiting);
  if (!options_.required && !in_use_ &&
      (absl::IsPermissionDenied(acquired.status()) || absl::IsNotFound(acquired.status()))) {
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

void Lease::KeepRenewing(const Cancellation& stop) {
  kube::ApiClient client(credentials_, stop);
  // Once it has lapsed, another copy may have acted; only Acquire starts afresh.
  while (stop.SleepFor(options_.retry_period) && MayEvict()) {
    const Result<Record> seen = Get(client);
    if (seen.ok() && !seen->resource_version.empty() && seen->holder != identity_) {
      valid_until_ = Clock::time_point();
      return;
    }
    if (!MayEvict()) return;
    const Status renewed = seen.ok() ? Write(client, *seen, identity_) : seen.status();
    LOG_IF(WARNING, !renewed.ok() && !stop.IsCancelled())
        << "Could not renew the Lease: " << MessageOf(renewed);
  }
}

void Lease::StopRenewing() {
  stop_renewing_.Cancel();
  if (renewer_.joinable()) renewer_.join();
}

}  // namespace rebalancer::controller
