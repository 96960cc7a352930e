#include "telemetry/events.h"

#include <utility>

#include <fmt/format.h>
#include <glog/logging.h>

#include "rebalancer/base/json_writer.h"
#include "stamps.h"
#include "telemetry/reporting.h"

namespace rebalancer::controller {
namespace {

constexpr const char* kApi = "events.k8s.io/v1";

api::OwnerReference ReferenceTo(const cluster::PodRecord& pod) {
  return {.api_version = "v1", .kind = "Pod", .name = pod.name, .uid = pod.uid};
}

}  // namespace

void Events::Evicted(const planner::Move& move) {
  std::string note =
      fmt::format("pod eviction from {} node by rebalancer, {}", *move.from, PurposeOf(move));
  if (!move.to.empty()) {
    note += fmt::format("; its replacement should land on {}{}", *move.to.front(),
                        move.possible_landings > 1 ? " or a node as good" : "");
  }
  Queue(move.pod->ns(), ReferenceTo(*move.pod), Type::kNormal, move.strategy, std::move(note));
}

void Events::EvictionFailed(const planner::Move& move, std::string_view why) {
  Queue(move.pod->ns(), ReferenceTo(*move.pod), Type::kWarning, "EvictionFailed",
        fmt::format("pod eviction from {} node failed: {}", *move.from, why));
}

void Events::Concluded(const planner::Move& move, const api::OwnerReference& owner, bool as_planned,
                       std::string_view how) {
  Queue(move.pod->ns(), owner, as_planned ? Type::kNormal : Type::kWarning,
        as_planned ? "Rebalanced" : "RebalanceFailed",
        fmt::format("moving pod {} from {} {}: {}", move.pod->name, *move.from, PurposeOf(move),
                    how));
}

void Events::Queue(const std::string& ns, const api::OwnerReference& about, Type type,
                   std::string_view reason, std::string note) {
  constexpr size_t kLongestNote = 1000;
  note.resize(std::min(note.size(), kLongestNote));
  JsonWriter json;
  json.BeginObject().Field("apiVersion", kApi).Field("kind", "Event");
  json.BeginObject("metadata").Field("generateName", "rebalancer-").End();
  json.BeginObject("regarding")
      .Field("apiVersion", about.api_version)
      .Field("kind", about.kind)
      .Field("namespace", ns)
      .Field("name", about.name)
      .Field("uid", about.uid)
      .End();
  // Upstream's controller name and action, which alerts and dashboards select on.
  json.Field("reportingController", "sigs.k8s.io.descheduler")
      .Field("reportingInstance", Hostname())
      .Field("action", "Descheduled");
  json.Field("eventTime", MicroTimeNow())
      .Field("type", type == Type::kNormal ? "Normal" : "Warning")
      .Field("reason", reason)
      .Field("note", note);
  queued_.push_back({ns, json.End().Text()});
}

bool Events::SendOne(kube::ApiClient& client) {
  const Event& event = queued_.front();
  const Status sent = client
                          .SendJson({.method = kube::Method::kPost,
                                     .path = kube::ResourcePath(kApi, "events", event.ns),
                                     .body = event.body,
                                     .timeout = std::chrono::seconds(2)})
                          .status();
  if (absl::IsCancelled(sent)) return false;
  queued_.pop_front();
  LOG_IF(WARNING, !sent.ok() && !std::exchange(warned_, true))
      << "Could not write an Event: " << MessageOf(sent);
  return !absl::IsUnavailable(sent) && !absl::IsDeadlineExceeded(sent);
}

}  // namespace rebalancer::controller
