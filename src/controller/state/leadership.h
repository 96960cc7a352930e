#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <thread>

#include "rebalancer/base/cancellation.h"
#include "rebalancer/controller/run.h"
#include "stamps.h"
#include "state/lease.h"

namespace rebalancer::controller {

// Keeps two copies from evicting at once. Copies differ in which Lease they know and may write, by
// their namespace, flags and role. So each takes its own and every other copy's that it can, all or
// none; one that it may only read must be free.
class Leadership {
 public:
  enum class Patience : uint8_t { kGiveUpOnLiveHolder, kWaitForEver };

  Leadership(const std::shared_ptr<kube::Credentials>& credentials, LeaseOptions options,
             Cancellation cancellation);
  // Releases the Leases.
  ~Leadership();

  // True once we may evict: we hold the Leases, or have no right to any and none is required. False
  // if another copy keeps one, or on cancellation. Calls `on_waiting` on finding another holder.
  Result<bool> Acquire(Patience patience, const std::function<void()>& on_waiting);

  // Ask before each eviction.
  bool MayEvict() const;

 private:
  using Key = cluster::ObjectKey;
  using Leases = std::map<Key, Lease>;
  class Rivals;

  Key OwnKey() const { return {options_.ns, options_.name}; }
  // Those that we may read.
  Result<Leases> Survey(kube::ApiClient& client) const;
  // Aborted if another copy got in between.
  Status TakeAll(kube::ApiClient& client, const Leases& leases);
  Result<bool> TryUntilDecided(Patience patience, const std::function<void()>& on_waiting);
  // Aborted if another copy has taken one.
  Status Renew(kube::ApiClient& client);
  void KeepRenewing(const Cancellation& stop);
  void StopRenewing();
  void ReleaseAll(kube::ApiClient& client);

  const std::shared_ptr<kube::Credentials> credentials_;
  const LeaseOptions options_;
  const Cancellation cancellation_;
  const std::string identity_;
  // The renewer reads these two, and they change only while it is stopped.
  std::set<Key> held_;
  Leases watched_;  // We may not write them. As they were when we took the others.
  std::atomic<bool> waived_ = false;
  bool in_use_ = false;  // We have held one, or seen one held, so they can no longer be waived.
  std::atomic<Clock::time_point> valid_until_{};
  Cancellation stop_renewing_;
  std::thread renewer_;
};

}  // namespace rebalancer::controller
