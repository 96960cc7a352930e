#include "rebalancer/kube/http.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/cord.h>
#include <fmt/core.h>

#include "http_message.h"
#include "socket.h"
#include "tls.h"
#include "tunnel.h"

namespace rebalancer::kube {
namespace {

constexpr char kNeverSentPayload[] = "rebalancer/never-sent";

// A connection that has been idle may have died unnoticed, or be about to be closed. A read is then
// repeated; a write cannot be, so it trusts only a connection that has just worked.
constexpr std::chrono::seconds kMaxIdleBeforeRead{30};
constexpr std::chrono::seconds kMaxIdleBeforeWrite{2};

constexpr std::string_view kMethodNames[] = {"GET", "POST", "PUT", "PATCH", "DELETE"};

bool IsHeaderNameCharacter(unsigned char c) { return absl::ascii_isgraph(c) && c != ':'; }

Result<std::string> RequestTarget(const Url& server, const HttpRequest& request) {
  if (!request.path.starts_with('/') || !std::ranges::all_of(request.path, absl::ascii_isgraph) ||
      (request.path + "/").find("/../") != std::string::npos) {
    return absl::InvalidArgumentError("the request's path is not a plain, escaped, absolute path");
  }
  std::string target = server.path + request.path;
  for (const auto& [name, value] : request.query) {
    target += target.find('?') == std::string::npos ? '?' : '&';
    target += EscapeUrlPart(name) + "=" + EscapeUrlPart(value);
  }
  return target;
}

Result<std::string> SerializeRequest(const Url& server, const HttpRequest& request) {
  ASSIGN_OR_RETURN(const std::string target, RequestTarget(server, request));
  NameValues headers = {{"Host", server.Authority()}, {"User-Agent", "rebalancer"}};
  headers.insert(headers.end(), request.headers.begin(), request.headers.end());
  if (request.accept_gzip) headers.emplace_back("Accept-Encoding", "gzip");
  if (!request.body.empty()) headers.emplace_back("Content-Type", request.content_type);
  if (!request.body.empty() || request.method != Method::kGet) {
    headers.emplace_back("Content-Length", std::to_string(request.body.size()));
  }

  std::string text =
      fmt::format("{} {} HTTP/1.1\r\n", kMethodNames[static_cast<int>(request.method)], target);
  for (const auto& [name, value] : headers) {
    if (name.empty() || !std::ranges::all_of(name, IsHeaderNameCharacter)) {
      return absl::InvalidArgumentError("a header's name has a character that HTTP forbids");
    }
    if (std::ranges::any_of(value, absl::ascii_iscntrl)) {
      return absl::InvalidArgumentError(
          fmt::format("the {} header has a line break or another control character", name));
    }
    text += fmt::format("{}: {}\r\n", name, value);
  }
  return text + "\r\n" + request.body;
}

}  // namespace

class HttpClient::Impl {
 public:
  Impl(Endpoint endpoint, Cancellation cancellation)
      : endpoint_(std::move(endpoint)), cancellation_(std::move(cancellation)) {}

  Result<HttpResponse> Exchange(const HttpRequest& request, const BodySink* sink) {
    const Result<std::string> text = SerializeRequest(endpoint_.url, request);
    if (!text.ok()) return MarkNeverSent(text.status());
    if (cancellation_.IsCancelled()) return MarkNeverSent(absl::CancelledError("cancelled"));
    const ResponseReading reading{
        .deadline = request.timeout ? SteadyClock::now() + *request.timeout : Deadline::max(),
        .stall_timeout = request.stall_timeout,
        .max_body_bytes = request.max_body_bytes,
        .sink = sink};

    const bool is_read = request.method == Method::kGet;
    if (socket_ && socket_->IsQuiet() &&
        SteadyClock::now() - last_used_ < (is_read ? kMaxIdleBeforeRead : kMaxIdleBeforeWrite)) {
      ReceivedResponse received = RoundTrip(*text, reading);
      if (!is_read || received.started || !absl::IsUnavailable(received.response.status())) {
        return std::move(received.response);
      }
    }
    if (const Status status = Connect(reading.deadline); !status.ok()) {
      socket_.reset();
      return MarkNeverSent(WithContext("cannot connect to " + Route(), status));
    }
    return RoundTrip(*text, reading).response;
  }

 private:
  std::string Route() const {
    return endpoint_.url.ToString() +
           (endpoint_.proxy ? " through the proxy " + endpoint_.proxy->ToString() : "");
  }

  Status Connect(Deadline deadline) {
    const Url& server = endpoint_.url;
    if (server.scheme == Scheme::kSocks5) {
      return absl::InvalidArgumentError("only a proxy can have a socks5:// URL");
    }
    if (endpoint_.proxy && endpoint_.proxy->scheme == Scheme::kHttps) {
      return absl::InvalidArgumentError("a proxy's URL must start with http:// or socks5://");
    }
    std::string name = endpoint_.tls.server_name.empty() ? server.host : endpoint_.tls.server_name;
    // The dot of an absolute name matters to DNS, but no certificate has it.
    if (name.ends_with('.')) name.pop_back();
    if (server.scheme == Scheme::kHttps && !tls_) {
      ASSIGN_OR_RETURN(tls_, MakeClientTlsContext(endpoint_.tls, name));
    }

    deadline = std::min(deadline, SteadyClock::now() + endpoint_.connect_timeout);
    const Url& first_hop = endpoint_.proxy ? *endpoint_.proxy : server;
    socket_ = std::make_unique<Socket>(cancellation_);
    RETURN_IF_ERROR(socket_->Connect(first_hop.host, first_hop.port, deadline));
    if (endpoint_.proxy) RETURN_IF_ERROR(OpenTunnel(*socket_, first_hop, server, deadline));
    return tls_ ? socket_->StartClientTls(tls_, name, deadline) : absl::OkStatus();
  }

  ReceivedResponse RoundTrip(const std::string& text, const ResponseReading& reading) {
    const Status written = socket_->Write(
        text, std::min(reading.deadline, SteadyClock::now() + reading.stall_timeout));
    ReceivedResponse received =
        written.ok() ? ReadResponse(*socket_, reading) : ReceivedResponse{.response = written};
    if (!received.reusable) socket_.reset();
    last_used_ = SteadyClock::now();
    return received;
  }

  Endpoint endpoint_;
  Cancellation cancellation_;
  TlsContext tls_;
  std::unique_ptr<Socket> socket_;
  SteadyClock::time_point last_used_;
};

std::string_view HttpResponse::Header(std::string_view lower_case_name) const {
  for (const auto& [name, value] : headers) {
    if (name == lower_case_name) return value;
  }
  return {};
}

HttpClient::HttpClient(Endpoint endpoint, Cancellation cancellation)
    : impl_(std::make_unique<Impl>(std::move(endpoint), std::move(cancellation))) {}
HttpClient::HttpClient(HttpClient&&) noexcept = default;
HttpClient& HttpClient::operator=(HttpClient&&) noexcept = default;
HttpClient::~HttpClient() = default;

Result<HttpResponse> HttpClient::Send(const HttpRequest& request) {
  return impl_->Exchange(request, nullptr);
}

Result<HttpResponse> HttpClient::Stream(const HttpRequest& request, const BodySink& sink) {
  return impl_->Exchange(request, &sink);
}

bool WasNeverSent(const Status& error) { return error.GetPayload(kNeverSentPayload).has_value(); }

Status MarkNeverSent(Status error) {
  error.SetPayload(kNeverSentPayload, absl::Cord());
  return error;
}

}  // namespace rebalancer::kube
