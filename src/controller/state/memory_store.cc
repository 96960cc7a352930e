#include "state/memory_store.h"

#include <utility>

#include <absl/strings/ascii.h>
#include <glog/logging.h>

#include "rebalancer/base/json_writer.h"
#include "rebalancer/controller/dry_run.h"

namespace rebalancer::controller {
namespace {

constexpr const char* kConfigMapName = "rebalancer-state";
constexpr const char* kStateKey = "state.json";
constexpr std::chrono::seconds kMemoryTimeout(10);

std::string NameIn(const std::string& ns) { return "the ConfigMap " + ns + "/" + kConfigMapName; }

Result<document::Document> CallConfigMap(kube::ApiClient& client, kube::Method method,
                                         const std::string& ns, std::string body = "") {
  return client.SendJson(
      {.method = method,
       .path = kube::ResourcePath("v1", "configmaps", ns,
                                  method == kube::Method::kPost ? "" : kConfigMapName),
       .body = std::move(body),
       .timeout = kMemoryTimeout});
}

// Whoever writes anything else than "false" there means to pause.
bool SaysPaused(const document::Document& config_map) {
  const std::string value =
      absl::AsciiStrToLower(config_map.Root()["data"]["paused"].String().value_or(""));
  return !value.empty() && value != "false";
}

std::string VersionOf(const document::Document& config_map) {
  return config_map.Root()["metadata"]["resourceVersion"].String().value_or("");
}

}  // namespace

Status MemoryStore::Locate(kube::ApiClient& client) {
  if (!namespaces_.empty()) return absl::OkStatus();
  std::set<std::string> found;
  if (!home_) {
    const Result<document::Document> list = client.SendJson(
        {.path = kube::ResourcePath("v1", "configmaps"),
         .query = {{"fieldSelector", std::string("metadata.name=") + kConfigMapName}},
         .timeout = std::chrono::minutes(1)});
    if (list.ok()) {
      for (const document::Value& item : list->Root()["items"].Items())
        found.insert(item["metadata"]["namespace"].String().value_or(""));
    } else if (!absl::IsPermissionDenied(list.status())) {
      return WithContext(std::string("looking for the ConfigMap ") + kConfigMapName, list.status());
    }
    // Every install reads kube-system's, and its own.
    home_ = found.size() == 1 ? *found.begin() : kDefaultStateNamespace;
  }
  namespaces_ = std::move(found);
  namespaces_.insert({*home_, kDefaultStateNamespace});
  return absl::OkStatus();
}

Result<StoredMemory> MemoryStore::Read(kube::ApiClient& client) {
  RETURN_IF_ERROR(Locate(client));
  StoredMemory stored = {.own = Memory()};
  for (const std::string& ns : namespaces_) {
    const Result<document::Document> reply = CallConfigMap(client, kube::Method::kGet, ns);
    if (ns == home_ && (reply.ok() || absl::IsNotFound(reply.status()))) version_.clear();
    if (absl::IsPermissionDenied(reply.status()) && ns == home_) {
      LOG_IF(WARNING, !std::exchange(warned_, true))
          << "We may not get " << NameIn(ns)
          << ", so other runs' back-offs are not known, and only `rebalancer pause` pauses us";
      stored.own.reset();
    }
    if (absl::IsNotFound(reply.status()) || absl::IsPermissionDenied(reply.status())) continue;
    RETURN_IF_ERROR(WithContext("reading " + NameIn(ns), reply.status()));
    if (SaysPaused(*reply)) stored.paused_in.insert(ns);
    Result<Memory> memory = Recall(reply->Root()["data"][kStateKey].String().value_or(""));
    if (ns == home_) {
      RETURN_IF_ERROR(WithContext("in " + ns, memory.status()));
      stored.own = *std::move(memory);
      version_ = VersionOf(*reply);
    } else if (memory.ok()) {
      stored.of_others.Include(*memory);
    }
  }
  return stored;
}

Result<bool> MemoryStore::Write(kube::ApiClient& client, const Memory& memory) {
  JsonWriter json;
  json.BeginObject().Field("apiVersion", "v1").Field("kind", "ConfigMap");
  json.BeginObject("metadata").Field("name", kConfigMapName);
  if (!version_.empty()) json.Field("resourceVersion", version_);
  json.End().BeginObject("data").Field(kStateKey, FormatMemory(memory)).End().End();
  const Result<document::Document> reply = CallConfigMap(
      client, version_.empty() ? kube::Method::kPost : kube::Method::kPatch, *home_, json.Text());
  const Status& written = reply.status();
  if (absl::IsNotFound(written) && !version_.empty())
    return absl::AbortedError(NameIn(*home_) + " has just been deleted");
  if (absl::IsPermissionDenied(written) || absl::IsNotFound(written)) {
    LOG_IF(WARNING, !std::exchange(warned_, true))
        << "We cannot write " << NameIn(*home_)
        << ", so later runs will not remember back-offs: " << MessageOf(written);
    return false;
  }
  RETURN_IF_ERROR(WithContext("writing " + NameIn(*home_), written));
  version_ = VersionOf(*reply);
  return true;
}

Status MemoryStore::ClearPauses(kube::ApiClient& client) {
  RETURN_IF_ERROR(Locate(client));
  for (const std::string& ns : namespaces_) {
    Result<document::Document> reply = CallConfigMap(client, kube::Method::kGet, ns);
    if (absl::IsNotFound(reply.status()) || absl::IsPermissionDenied(reply.status())) continue;
    if (reply.ok() && SaysPaused(*reply))
      reply = CallConfigMap(client, kube::Method::kPatch, ns, R"({"data":{"paused":null}})");
    RETURN_IF_ERROR(WithContext("lifting the pause in " + NameIn(ns), reply.status()));
  }
  return absl::OkStatus();
}

Result<Memory> Recall(std::string_view text) {
  Result<Memory> memory = ParseMemory(text);
  if (memory.ok()) return memory;
  return absl::FailedPreconditionError(
      std::string("the ConfigMap ") + kConfigMapName +
      " cannot be used (delete it to start afresh): " + MessageOf(memory.status()));
}

}  // namespace rebalancer::controller
