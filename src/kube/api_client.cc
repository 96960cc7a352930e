#include "rebalancer/kube/api_client.h"

#include <algorithm>

#include <fmt/core.h>

#include "refusal.h"

namespace rebalancer::kube {
namespace {

constexpr int kMaxReadAttempts = 5;
constexpr Duration kFirstRetryDelay{100};
constexpr std::chrono::seconds kMaxRetryDelay{32};

bool IsTransient(const Result<HttpResponse>& answer) {
  if (!answer.ok()) return absl::IsUnavailable(answer.status());
  constexpr int kTransient[] = {429, 500, 502, 503, 504};
  return std::ranges::count(kTransient, answer->status) > 0;
}

Duration RetryDelay(const Result<HttpResponse>& answer, int attempts) {
  const std::chrono::seconds asked(answer.ok() ? ReadRefusal(*answer).retry_after_seconds : 0);
  return std::clamp<Duration>(asked, kFirstRetryDelay * (1 << (attempts - 1)), kMaxRetryDelay);
}

}  // namespace

std::string ResourcePath(std::string_view api_version, std::string_view resource,
                         std::string_view ns, std::string_view name) {
  std::string path = fmt::format("/{}/{}", api_version == "v1" ? "api" : "apis", api_version);
  if (!ns.empty()) path += "/namespaces/" + EscapeUrlPart(ns);
  path += "/" + EscapeUrlPart(resource);
  if (!name.empty()) path += "/" + EscapeUrlPart(name);
  return path;
}

ApiClient::ApiClient(std::shared_ptr<Credentials> credentials, Cancellation cancellation)
    : credentials_(std::move(credentials)), cancellation_(std::move(cancellation)) {}

Result<HttpResponse> ApiClient::SendOnce(HttpRequest request, const Identity& identity,
                                         const BodySink* sink) {
  if (!http_ || identity.certificate_pem != certificate_in_use_) {
    Endpoint endpoint = access().endpoint;
    endpoint.tls.certificate_pem = certificate_in_use_ = identity.certificate_pem;
    endpoint.tls.key_pem = identity.key_pem;
    http_.emplace(std::move(endpoint), cancellation_);
  }
  request.headers.insert(request.headers.end(), identity.headers.begin(), identity.headers.end());
  request.accept_gzip = access().compress;
  return sink == nullptr ? http_->Send(request) : http_->Stream(request, *sink);
}

Result<HttpResponse> ApiClient::SendAuthenticated(const HttpRequest& request,
                                                  const BodySink* sink) {
  const Result<Identity> identity = credentials_->Current(cancellation_);
  if (!identity.ok()) return MarkNeverSent(identity.status());
  Result<HttpResponse> answer = SendOnce(request, *identity, sink);
  if (!answer.ok() || answer->status != 401) return answer;

  // The server did nothing, so even a write may be repeated.
  credentials_->Reject(*identity);
  const Result<Identity> renewed = credentials_->Current(cancellation_);
  if (!renewed.ok()) return MarkNeverSent(renewed.status());
  return *renewed == *identity ? answer : SendOnce(request, *renewed, sink);
}

Result<HttpResponse> ApiClient::Retry(
    const std::function<Result<HttpResponse>()>& attempt,
    const std::function<bool(const Result<HttpResponse>&, Duration)>& may_repeat) {
  for (int attempts = 1;; ++attempts) {
    Result<HttpResponse> answer = attempt();
    if (answer.ok() && answer->Succeeded()) return answer;
    const Duration delay = RetryDelay(answer, attempts);
    if (attempts == kMaxReadAttempts || !IsTransient(answer) || !may_repeat(answer, delay)) {
      return answer.ok() ? RefusalToStatus(ReadRefusal(*answer)) : answer.status();
    }
    if (!cancellation_.SleepFor(delay)) return absl::CancelledError("cancelled");
  }
}

Result<HttpResponse> ApiClient::Call(HttpRequest request) {
  using std::chrono::steady_clock;
  const auto deadline = steady_clock::now() + request.timeout.value_or(std::chrono::minutes(3));
  const auto time_left = [&] {
    return std::chrono::ceil<Duration>(deadline - steady_clock::now());
  };
  return Retry(
      [&] {
        request.timeout = time_left();
        return SendAuthenticated(request, nullptr);
      },
      [&](const Result<HttpResponse>&, Duration delay) {
        return request.method == Method::kGet && delay < time_left();
      });
}

Result<document::Document> ApiClient::SendJson(HttpRequest request) {
  if (request.method == Method::kPatch && request.content_type == "application/json") {
    request.content_type = "application/merge-patch+json";
  }
  if (std::ranges::count(request.headers, "Accept", &NameValues::value_type::first) == 0)
    request.headers.emplace_back("Accept", "application/json");
  const std::string name = "the reply to " + request.path;
  ASSIGN_OR_RETURN(const HttpResponse response, Call(std::move(request)));
  auto reply = document::Document::ParseReply(response.body, name);
  if (!reply.ok()) return absl::DataLossError(reply.status().message());
  return reply;
}

Result<std::string> ApiClient::ServerVersion() {
  ASSIGN_OR_RETURN(const document::Document reply,
                   SendJson({.path = "/version", .timeout = std::chrono::seconds(30)}));
  if (auto version = reply.Root()["gitVersion"].String()) return *std::move(version);
  return absl::DataLossError(access().endpoint.url.ToString() + " is not a Kubernetes API server");
}

Result<api::Object> ApiClient::Get(api::Kind kind, std::string_view ns, std::string_view name) {
  const api::KindInfo& info = api::InfoOf(kind);
  ASSIGN_OR_RETURN(const HttpResponse response,
                   Call({.path = ResourcePath(info.api_version, info.resource, ns, name),
                         .headers = {{"Accept", std::string(api::kProtobufContentType)}}}));
  return api::DecodeObject(kind, response.body);
}

EvictionResult ApiClient::Evict(const EvictionRequest& request) {
  if (request.ns.empty() || request.name.empty() || request.uid.empty()) {
    return {EvictionOutcome::kNotSent, "an eviction needs the pod's namespace, name and uid"};
  }
  return ClassifyEviction(
      SendAuthenticated({.method = Method::kPost,
                         .path = ResourcePath("v1", "pods", request.ns, request.name) + "/eviction",
                         .query = request.dry_run ? NameValues{{"dryRun", "All"}} : NameValues(),
                         .headers = {{"Accept", "application/json"}},
                         .body = EvictionBody(request),
                         .timeout = std::chrono::seconds(70)},  // Outlasts the server's own 60.
                        nullptr));
}

}  // namespace rebalancer::kube
