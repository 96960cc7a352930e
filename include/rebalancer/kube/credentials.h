#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "rebalancer/base/cancellation.h"
#include "rebalancer/kube/access.h"

namespace rebalancer::kube {

// What goes with a request to say who we are.
struct Identity {
  NameValues headers;
  std::string certificate_pem;
  std::string key_pem;

  bool operator==(const Identity&) const = default;
};

// Keeps an Access's identity fresh: reads its files again every minute, and runs its plugin again
// when the credential expires. All threads share one.
class Credentials {
 public:
  static Result<std::shared_ptr<Credentials>> Load(const AccessOptions& options);

  explicit Credentials(Access access) : access_(std::move(access)) {}

  const Access& access() const { return access_; }

  Result<Identity> Current(const Cancellation& cancellation);

  // The server answered 401 to `refused`, so Current must fetch anew, unless it already has.
  void Reject(const Identity& refused);

 private:
  const Access access_;
  std::mutex mutex_;  // Guards the two below, and is held while a plugin runs.
  std::optional<Identity> identity_;
  Time fresh_until_;
};

}  // namespace rebalancer::kube
