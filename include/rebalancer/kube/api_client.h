#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "rebalancer/api/protobuf.h"
#include "rebalancer/document/document.h"
#include "rebalancer/kube/credentials.h"
#include "rebalancer/kube/eviction.h"
#include "rebalancer/kube/http.h"

namespace rebalancer::kube {

enum class Freshness : uint8_t {
  kCached,    // Whatever the API server's cache holds: fast, but it can lag without bound.
  kCurrent,   // Includes every write that finished before the call. Use it before evicting.
  kFromEtcd,  // As current, in one request less. Slow for a large kind.
};

struct Extent {
  int64_t objects = 0;  // Give or take one.
  std::string revision;
};

// The default is everything.
struct ListScope {
  std::string ns;
  std::string label_selector;
  std::string field_selector;
};

struct WatchOptions {
  // The server ends the watch after this. A dead connection is noticed 10 seconds later.
  std::chrono::seconds timeout{60};
  std::function<void()> on_open;  // The server has accepted it, but may still answer 410.
};

struct WatchResult {
  enum class End : uint8_t {
    kTimedOut,  // The normal end: watch again.
    kExpired,   // 410: changes were missed, so list again.
    kFailed,    // Or cancelled; see `error`. Watching again misses nothing.
  };

  End end = End::kFailed;
  std::string resource_version;  // Where to go on from.
  Status error;
  std::chrono::seconds retry_after{0};  // How long the server asks to be left alone.
};

// One connection to the API server, for one thread. It connects on first use.
//
// Errors: Unauthenticated (401), PermissionDenied (403), NotFound (404), Aborted (409), OutOfRange
// (410), ResourceExhausted (429), InvalidArgument (400, 422), Internal (500), Unavailable
// (unreachable, 502, 503), DeadlineExceeded, Cancelled, and those of HttpClient. A read is retried
// a few times, honouring Retry-After. A write is repeated only after a 401, with new credentials.
class ApiClient {
 public:
  explicit ApiClient(std::shared_ptr<Credentials> credentials, Cancellation cancellation = {});

  const Access& access() const { return credentials_->access(); }
  // A client for another thread. It is cancelled with this one, and can be on its own.
  ApiClient Twin() const { return ApiClient(credentials_, cancellation_.Child()); }
  // Any thread may call it.
  void Cancel() const { cancellation_.Cancel(); }

  // "v1.34.3".
  Result<std::string> ServerVersion();

  // Returns the resourceVersion to watch from. After an error, discard what the sink has got.
  Result<std::string> List(api::Kind kind, const api::ObjectSink& sink, Freshness freshness,
                           const ListScope& scope = {});

  // As etcd has it now.
  Result<Extent> ExtentOf(api::Kind kind);

  // Blocks until the watch ends. It is never retried here, so the caller knows of every gap.
  WatchResult Watch(api::Kind kind, std::string resource_version,
                    const std::function<void(api::ObjectChange&&)>& on_change,
                    const WatchOptions& options = {});

  // Always current. `ns` is empty for a kind that has no namespace.
  Result<api::Object> Get(api::Kind kind, std::string_view ns, std::string_view name);

  // For any other resource. A PATCH is a merge patch unless it names another content type. Set
  // `request.timeout` to bound the call, retries included.
  Result<document::Document> SendJson(HttpRequest request);

  EvictionResult Evict(const EvictionRequest& request);

 private:
  Result<HttpResponse> SendOnce(HttpRequest request, const Identity& identity,
                                const BodySink* sink);
  Result<HttpResponse> SendAuthenticated(const HttpRequest& request, const BodySink* sink);
  Result<HttpResponse> Retry(
      const std::function<Result<HttpResponse>()>& attempt,
      const std::function<bool(const Result<HttpResponse>&, Duration delay)>& may_repeat);
  Result<HttpResponse> Call(HttpRequest request);
  Result<api::ListMeta> ListPage(api::Kind kind, const ListScope& scope, NameValues query,
                                 const api::ObjectSink& sink);

  std::shared_ptr<Credentials> credentials_;
  Cancellation cancellation_;
  std::optional<HttpClient> http_;
  std::string certificate_in_use_;
};

// "/apis/coordination.k8s.io/v1/namespaces/NS/leases/NAME"; `ns` and `name` may be empty.
std::string ResourcePath(std::string_view api_version, std::string_view resource,
                         std::string_view ns = "", std::string_view name = "");

}  // namespace rebalancer::kube
