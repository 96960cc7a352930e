#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "harness/control_plane.h"

namespace rebalancer::e2e {

struct ProxiedRequest {
  std::string method;
  std::string target;  // The path and the query.
  std::string body;
};

using RequestFilter = std::function<bool(const ProxiedRequest&)>;

bool IsAnyRequest(const ProxiedRequest& request);
bool IsEviction(const ProxiedRequest& request);
bool IsWatch(const ProxiedRequest& request);
bool IsPodList(const ProxiedRequest& request);
bool IsPodWatch(const ProxiedRequest& request);
bool IsAboutLease(const ProxiedRequest& request);

struct Fault {
  enum class Kind : uint8_t {
    kNone,
    kAnswer,       // With `reply`; the API server never sees the request.
    kLoseRequest,  // The connection closes, and the API server never sees the request.
    kLoseReply,    // It closes once the API server has acted.
    kCutReply,     // It closes in the middle of the reply.
    kStallReply,   // The API server acts, but its reply is held back until Resume.
  };

  // `headers` are whole lines.
  static Fault Answer(int status, std::string_view body, std::string_view headers = "");
  // What API Priority and Fairness says.
  static Fault Throttle(int retry_after_seconds);
  // A watch that opens, and then gets the event that a real API server sent for too old a version.
  static Fault ExpiredWatch();

  Kind kind = Kind::kNone;
  std::string reply;
};

// Stands between the product and the API server, on loopback, and passes on the bytes of both
// unless told otherwise. Any thread may use it.
class Proxy {
 public:
  // Runs on the request's own thread, so it may first change the cluster under the product's feet.
  using Action = std::function<Fault(const ProxiedRequest&)>;

  explicit Proxy(const ControlPlane& server);
  ~Proxy();

  // The same user, by way of this proxy. Only tokens get through.
  Access Through(Access access) const;

  // For the next requests that match.
  void Inject(RequestFilter filter, Action action, int times = 1);
  void Inject(RequestFilter filter, const Fault& fault, int times = 1);
  // Whether every fault has been given as many requests as it was meant for.
  bool IsSpent() const;

  // These two act on the open connections whose latest request matches.
  void Silence(const RequestFilter& filter);
  void Cut(const RequestFilter& filter);
  // Drops the faults that are left, and delivers what was held back.
  void Resume();

  // How many requests have come so far.
  int Count(const RequestFilter& filter) const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

inline constexpr int kEveryTime = 1'000'000;

}  // namespace rebalancer::e2e
