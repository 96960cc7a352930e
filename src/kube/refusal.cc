#include "refusal.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include "rebalancer/document/document.h"

namespace rebalancer::kube {
namespace {

struct RefusalMeaning {
  int http_status;
  absl::StatusCode code;
  std::string_view summary;
};

constexpr RefusalMeaning kRefusalMeanings[] = {
    {400, absl::StatusCode::kInvalidArgument, "the API server refused the request"},
    {401, absl::StatusCode::kUnauthenticated,
     "the API server does not accept our credentials, which may have expired"},
    {403, absl::StatusCode::kPermissionDenied, "permission denied"},
    {404, absl::StatusCode::kNotFound, "not found"},
    {409, absl::StatusCode::kAborted, "conflict with another write"},
    {410, absl::StatusCode::kOutOfRange, "the API server no longer has that revision"},
    {422, absl::StatusCode::kInvalidArgument, "the API server refused the request"},
    {429, absl::StatusCode::kResourceExhausted, "the API server is throttling us"},
    {500, absl::StatusCode::kInternal, "the API server failed"},
    {502, absl::StatusCode::kUnavailable, "the API server is unavailable"},
    {503, absl::StatusCode::kUnavailable, "the API server is unavailable"},
    {504, absl::StatusCode::kDeadlineExceeded, "the API server timed out"}};

api::ServerStatus ReadStatusBody(const HttpResponse& response) {
  if (response.Header("content-type").starts_with(api::kProtobufContentType)) {
    return api::DecodeServerStatus(response.body).value_or(api::ServerStatus{});
  }
  const auto json = document::Document::ParseReply(response.body, "reply");
  if (!json.ok() || json->Root()["kind"].String() != "Status") {
    constexpr size_t kMaxForeignText = 200;
    return {.message = response.body.substr(0, kMaxForeignText)};
  }
  const auto text = [](const document::Value& value) { return value.String().value_or(""); };
  const document::Value root = json->Root();
  api::ServerStatus status{.reason = text(root["reason"]), .message = text(root["message"])};
  for (const document::Value& cause : root["details"]["causes"].Items()) {
    status.causes.push_back({text(cause["reason"]), text(cause["message"]), text(cause["field"])});
  }
  return status;
}

}  // namespace

api::ServerStatus ReadRefusal(const HttpResponse& response) {
  api::ServerStatus refusal = ReadStatusBody(response);
  refusal.code = response.status;
  // A webhook or a proxy wrote this text, and it ends up in logs and on terminals.
  std::ranges::replace_if(refusal.message, absl::ascii_iscntrl, ' ');
  absl::StripAsciiWhitespace(&refusal.message);
  if (int seconds = 0; absl::SimpleAtoi(std::string(response.Header("retry-after")), &seconds)) {
    refusal.retry_after_seconds = std::max(seconds, 0);
  }
  return refusal;
}

Status RefusalToStatus(const api::ServerStatus& refusal) {
  RefusalMeaning meaning{refusal.code, absl::StatusCode::kUnknown, "unexpected answer"};
  const auto* known =
      std::ranges::find(kRefusalMeanings, refusal.code, &RefusalMeaning::http_status);
  if (known != std::end(kRefusalMeanings)) meaning = *known;
  return {meaning.code, fmt::format("{} (HTTP {}){}{}", meaning.summary, refusal.code,
                                    refusal.message.empty() ? "" : ": ", refusal.message)};
}

}  // namespace rebalancer::kube
