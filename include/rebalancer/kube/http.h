#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "rebalancer/base/cancellation.h"
#include "rebalancer/base/status.h"
#include "rebalancer/base/time.h"
#include "rebalancer/kube/url.h"

namespace rebalancer::kube {

struct TlsOptions {
  std::string ca_pem;  // Empty: trust the system's authorities.
  std::string certificate_pem;
  std::string key_pem;
  std::string server_name;  // Empty: the URL's host.
  bool skip_verification = false;
};

struct Endpoint {
  Url url;
  TlsOptions tls;
  std::optional<Url> proxy;  // http:// or socks5://.
  Duration connect_timeout = std::chrono::seconds(10);
};

enum class Method { kGet, kPost, kPut, kPatch, kDelete };

using NameValues = std::vector<std::pair<std::string, std::string>>;

struct HttpRequest {
  Method method = Method::kGet;
  std::string path = "/";  // Follows the endpoint's prefix. Escape its parts with EscapeUrlPart.
  NameValues query;        // Plain text; escaped when sent.
  NameValues headers;
  std::string body;
  std::string content_type = "application/json";  // Sent only with a body.
  bool accept_gzip = false;
  size_t max_body_bytes = size_t{16} << 20;           // For a reply that is buffered.
  Duration stall_timeout = std::chrono::seconds(65);  // Longest silence.
  std::optional<Duration> timeout;                    // For the whole exchange.
};

struct HttpResponse {
  int status = 0;
  NameValues headers;  // Names are in lower case.
  std::string body;

  bool Succeeded() const { return status >= 200 && status < 300; }
  // Empty if there is none.
  std::string_view Header(std::string_view lower_case_name) const;
};

// Gets a body piece by piece, starting with an empty one as soon as the headers have come. An error
// ends the request and becomes its result.
using BodySink = std::function<Status(std::string_view)>;

// A blocking HTTP/1.1 client for one server, on one connection that it keeps alive. It belongs to
// one thread; others stop it through the Cancellation.
//
// Any reply is a result, whatever its status, and redirects are not followed. Errors are
// Unavailable (no connection, or lost), DeadlineExceeded, Cancelled, FailedPrecondition (TLS was
// refused), InvalidArgument (a request that cannot be written) or DataLoss (a reply that cannot be
// read). Only a GET is ever sent twice.
class HttpClient {
 public:
  explicit HttpClient(Endpoint endpoint, Cancellation cancellation = {});
  HttpClient(HttpClient&&) noexcept;
  HttpClient& operator=(HttpClient&&) noexcept;
  ~HttpClient();

  Result<HttpResponse> Send(const HttpRequest& request);

  // Like Send, but the body of a 2xx reply goes to `sink` as it arrives, with no limit of size.
  Result<HttpResponse> Stream(const HttpRequest& request, const BodySink& sink);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

// True if the server cannot have seen the request. After any other error it may have acted on it.
bool WasNeverSent(const Status& error);
Status MarkNeverSent(Status error);

}  // namespace rebalancer::kube
