#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <thread>

#include "rebalancer/base/cancellation.h"
#include "rebalancer/controller/run.h"
#include "rebalancer/kube/api_client.h"
#include "stamps.h"

namespace rebalancer::controller {

// Keeps two copies from evicting at once, by a Lease that client-go's electors understand too.
class Lease {
 public:
  enum class Patience : uint8_t { kGiveUpOnLiveHolder, kWaitForEver };

  Lease(const std::shared_ptr<kube::Credentials>& credentials, LeaseOptions options,
        Cancellation cancellation);
  // Releases it.
  ~Lease();

  // True once we may evict: we hold it, or have no right to and it is not required. False if
  // another copy keeps it, or on cancellation. Calls `on_waiting` on finding another holder.
  Result<bool> Acquire(Patience patience, const std::function<void()>& on_waiting);
  // Ask before each eviction.
  bool MayEvict() const;

 private:
  struct Record {
    std::string resource_version;  // Empty: it does not exist.
    std::string holder;
    std::string renewed;
    Duration duration{0};
    int64_t transitions = 0;
  };

  Result<Record> Get(kube::ApiClient& client) const;
  Status Write(kube::ApiClient& client, const Record& seen, const std::string& holder);
  Result<bool> TryUntilDecided(Patience patience, const std::function<void()>& on_waiting);
  void KeepRenewing(const Cancellation& stop);
  void StopRenewing();

  const std::shared_ptr<kube::Credentials> credentials_;
  const LeaseOptions options_;
  const Cancellation cancellation_;
  const std::string identity_;
  std::string acquired_at_;
  std::atomic<bool> waived_ = false;
  bool in_use_ = false;  // We have held it, or seen it held, so it can no longer be waived.
  std::atomic<Clock::time_point> valid_until_{};
  Cancellation stop_renewing_;
  std::thread renewer_;
};

}  // namespace rebalancer::controller
