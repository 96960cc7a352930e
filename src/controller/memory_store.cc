#include "memory_store.h"

#include <utility>

#include <absl/strings/ascii.h>
#include <glog/logging.h>

#include "rebalancer/base/json_writer.h"

namespace rebalancer::controller {
namespace {

constexpr const char* kConfigMapName = "rebalancer-state";
constexpr const char* kStateKey = "state.json";
constexpr std::chrono::seconds kMemoryTimeout(10);

}  // namespace

std::string MemoryStore::Name() const { return "the ConfigMap " + ns_ + "/" + kConfigMapName; }

Result<std::optional<StoredMemory>> MemoryStore::Read(kube::ApiClient& client) {
  const Result<document::Document> reply =
      client.SendJson({.path = kube::ResourcePath("v1", "configmaps", ns_, kConfigMapName),
                       .timeout = kMemoryTimeout});
  if (absl::IsNotFound(reply.status())) return StoredMemory();
  if (absl::IsPermissionDenied(reply.status())) {
    LOG_IF(WARNING, !std::exchange(warned_, true))
        << "We may not get " << Name() << ", so back-offs and pauses of other runs are not known";
    return std::nullopt;
  }
  RETURN_IF_ERROR(WithContext("reading " + Name(), reply.status()));
  const document::Value data = reply->Root()["data"];
  // Whoever writes anything else there means to pause.
  const std::string paused = absl::AsciiStrToLower(data["paused"].String().value_or(""));
  return StoredMemory{data[kStateKey].String().value_or(""), !paused.empty() && paused != "false"};
}

Result<bool> MemoryStore::Write(kube::ApiClient& client, const std::string& text) {
  JsonWriter json;
  json.BeginObject().Field("apiVersion", "v1").Field("kind", "ConfigMap");
  json.BeginObject("metadata").Field("name", kConfigMapName).End();
  json.BeginObject("data").Field(kStateKey, text).End().End();
  const auto send = [&](kube::Method method, std::string_view name) {
    return client
        .SendJson({.method = method,
                   .path = kube::ResourcePath("v1", "configmaps", ns_, name),
                   .body = json.Text(),
                   .timeout = kMemoryTimeout})
        .status();
  };
  Status written = send(kube::Method::kPatch, kConfigMapName);
  if (absl::IsNotFound(written)) written = send(kube::Method::kPost, "");
  if (absl::IsPermissionDenied(written) || absl::IsNotFound(written)) {
    LOG_IF(WARNING, !std::exchange(warned_, true))
        << "We cannot write " << Name()
        << ", so later runs will not remember back-offs: " << MessageOf(written);
    return false;
  }
  RETURN_IF_ERROR(WithContext("writing " + Name(), written));
  return true;
}

Result<Memory> Recall(std::string_view text) {
  Result<Memory> memory = ParseMemory(text);
  if (memory.ok()) return memory;
  return absl::FailedPreconditionError(
      std::string("the ConfigMap ") + kConfigMapName +
      " cannot be used (delete it to start afresh): " + MessageOf(memory.status()));
}

}  // namespace rebalancer::controller
