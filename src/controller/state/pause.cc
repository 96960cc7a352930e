#include "rebalancer/controller/pause.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "rebalancer/api/annotations.h"
#include "state/memory_store.h"

namespace rebalancer::controller {
namespace {

constexpr const char* kPauseNamespace = "kube-system";

bool MeansPaused(const std::string& value) { return absl::AsciiStrToLower(value) != "false"; }

// `value` is JSON.
Status SetPauseAnnotation(kube::ApiClient& client, std::string_view value) {
  return WithContext(
      fmt::format("annotating the Namespace {}", kPauseNamespace),
      client
          .SendJson({.method = kube::Method::kPatch,
                     .path = kube::ResourcePath("v1", "namespaces", "", kPauseNamespace),
                     .body = fmt::format(R"({{"metadata":{{"annotations":{{"{}":{}}}}}}})",
                                         api::annotation::kPaused, value),
                     .timeout = std::chrono::seconds(30)})
          .status());
}

}  // namespace

Status Pause(kube::ApiClient& client) { return SetPauseAnnotation(client, R"("true")"); }

Status Resume(kube::ApiClient& client, const std::optional<std::string>& state_namespace) {
  RETURN_IF_ERROR(MemoryStore(std::nullopt).ClearPauses(client));
  if (state_namespace) RETURN_IF_ERROR(MemoryStore(state_namespace).ClearPauses(client));
  // Whoever paused through a ConfigMap may have no right to change the Namespace.
  const Result<bool> paused = IsPaused(client);
  return paused.value_or(true) ? SetPauseAnnotation(client, "null") : absl::OkStatus();
}

Result<bool> IsPaused(kube::ApiClient& client) {
  const Result<document::Document> reply =
      client.SendJson({.path = kube::ResourcePath("v1", "namespaces", "", kPauseNamespace),
                       .timeout = std::chrono::seconds(10)});
  RETURN_IF_ERROR(WithContext("looking for a pause", reply.status()));
  const auto value = reply->Root()["metadata"]["annotations"][api::annotation::kPaused].String();
  return value && MeansPaused(*value);
}

bool IsPaused(const cluster::Store& store) {
  const api::Namespace* ns = Lookup(store.tables().namespaces, "", kPauseNamespace);
  const std::string* value =
      ns != nullptr ? api::Find(ns->metadata.annotations, api::annotation::kPaused) : nullptr;
  return value != nullptr && MeansPaused(*value);
}

}  // namespace rebalancer::controller
