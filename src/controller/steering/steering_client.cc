#include "steering/steering_client.h"

#include <algorithm>
#include <set>
#include <thread>
#include <utility>

#include <fmt/format.h>

#include "rebalancer/base/json_writer.h"

namespace rebalancer::controller {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kPodMoveVersion = "rebalancer.io/v1alpha1";
constexpr std::string_view kVictimLabel = "rebalancer.io/victim";
constexpr std::string_view kPolicyName = "rebalancer-steering";
// What the policy answers to a dry run of a PodMove that it has, and heeds.
constexpr std::string_view kProof = "steering is live";
// A PodMove reaches the policy by a watch, mostly before our next request does.
constexpr Duration kLongestProofDelay = 256ms;

std::string PodMovesIn(std::string_view ns) {
  return kube::ResourcePath(kPodMoveVersion, "podmoves", ns);
}

Status Missing(std::string_view what) {
  return absl::FailedPreconditionError(
      fmt::format("{}; run `kubectl apply -k manifests/steering`, or upgrade the chart with "
                  "rebalancer.steer in its policy",
                  what));
}

Status NotGranted(std::string_view right) {
  return absl::FailedPreconditionError(
      fmt::format("we may not {}; bind the ClusterRole rebalancer-steering, which "
                  "manifests/steering installs, to our account",
                  right));
}

// For a request on the collection of PodMoves.
Status Explained(const Status& status, std::string_view verb) {
  if (absl::IsNotFound(status)) return Missing("the PodMove resource is not installed");
  if (absl::IsPermissionDenied(status) && MessageOf(status).find(" cannot ") != std::string::npos)
    return NotGranted(fmt::format("{} PodMoves", verb));
  return status;
}

std::string PodMoveText(const planner::Move& move, const planner::Steer& steer,
                        std::string_view name_field, std::string_view name) {
  JsonWriter json;
  json.BeginObject().Field("apiVersion", kPodMoveVersion).Field("kind", "PodMove");
  json.BeginObject("metadata").Field(name_field, name);
  json.BeginObject("labels").Field(kVictimLabel, move.pod->uid).End().End();
  json.BeginObject("spec")
      .Field(steer.naming == cluster::Naming::kGenerated ? "generateName" : "podName", steer.name)
      .BeginArray("nodes");
  for (const planner::Name& node : move.to) json.Value(*node);
  return json.End().End().End().Text();
}

}  // namespace

Result<document::Document> SteeringClient::Send(kube::HttpRequest request) {
  request.timeout = 3s;
  return client_.SendJson(std::move(request));
}

Status SteeringClient::CheckRights() {
  JsonWriter json;
  json.BeginObject().BeginObject("spec").BeginObject("resourceAttributes");
  json.Field("verb", "patch").Field("resource", "pods").Field("subresource", "status");
  ASSIGN_OR_RETURN(
      const document::Document review,
      Send({.method = kube::Method::kPost,
            .path = kube::ResourcePath("authorization.k8s.io/v1", "selfsubjectaccessreviews"),
            .body = json.End().End().End().Text()}));
  return review.Root()["status"]["allowed"].Bool() == true ? absl::OkStatus()
                                                           : NotGranted("patch pods/status");
}

Result<std::string> SteeringClient::CreatePodMove(const planner::Move& move,
                                                  const planner::Steer& steer) {
  const std::string path = PodMovesIn(move.pod->ns());
  const Result<document::Document> made =
      Send({.method = kube::Method::kPost,
            .path = path,
            .body = PodMoveText(move, steer, "generateName", "move-")});
  RETURN_IF_ERROR(Explained(made.status(), "create"));
  std::string name = made->Root()["metadata"]["name"].String().value_or("");
  for (Duration delay = 2ms; delay <= kLongestProofDelay; delay *= 2) {
    const Status answer = Send({.method = kube::Method::kPost,
                                .path = path,
                                .query = {{"dryRun", "All"}},
                                .body = PodMoveText(move, steer, "name", name)})
                              .status();
    if (MessageOf(answer).find(kProof) != std::string::npos) return name;
    // Without the policy's refusal, the name is found to be taken.
    if (!answer.ok() && !absl::IsAborted(answer)) return answer;
    std::this_thread::sleep_for(delay);
  }
  return WhyNotHeeded();
}

Status SteeringClient::WhyNotHeeded() {
  for (const auto& [resource, kind] :
       {std::pair("validatingadmissionpolicies", "ValidatingAdmissionPolicy"),
        std::pair("validatingadmissionpolicybindings", "ValidatingAdmissionPolicyBinding")}) {
    const std::string path =
        kube::ResourcePath("admissionregistration.k8s.io/v1", resource, "", kPolicyName);
    if (absl::IsNotFound(Send({.path = path}).status()))
      return Missing(fmt::format("the {} {} is not installed", kind, kPolicyName));
  }
  return absl::UnavailableError(fmt::format(
      "the API server does not enforce the ValidatingAdmissionPolicy {}; apply manifests/steering "
      "again, and see that the admission plugin is on",
      kPolicyName));
}

Status SteeringClient::DeletePodMoves(const cluster::PodRecord& victim, const std::string& except) {
  return Send({.method = kube::Method::kDelete,
               .path = PodMovesIn(victim.ns()),
               .query = {{"labelSelector", fmt::format("{}={}", kVictimLabel, victim.uid)},
                         {"fieldSelector", "metadata.name!=" + except}}})
      .status();
}

Status SteeringClient::DeleteAllPodMoves() {
  const Result<document::Document> list = Send({.path = PodMovesIn("")});
  RETURN_IF_ERROR(Explained(list.status(), "list"));
  std::set<std::string> namespaces;
  for (const document::Value& item : list->Root()["items"].Items())
    namespaces.insert(item["metadata"]["namespace"].Required().String().value_or(""));
  RETURN_IF_ERROR(list->status());
  for (const std::string& ns : namespaces) {
    RETURN_IF_ERROR(Explained(
        Send({.method = kube::Method::kDelete, .path = PodMovesIn(ns)}).status(), "delete"));
  }
  return absl::OkStatus();
}

Result<bool> SteeringClient::FailedToBind(const std::string& ns, const std::string& pod) {
  const Result<api::Object> found = client_.Get(api::Kind::kPod, ns, pod);
  if (absl::IsNotFound(found.status())) return false;
  RETURN_IF_ERROR(found.status());
  return std::ranges::any_of(std::get<api::Pod>(*found).status.conditions,
                             cluster::IsSchedulerError);
}

Status SteeringClient::Nominate(const cluster::PodRecord& pod, const std::string& node) {
  JsonWriter json;
  json.BeginObject().BeginObject("metadata").Field("uid", pod.uid).End();
  json.BeginObject("status").Field("nominatedNodeName", node);
  return Send({.method = kube::Method::kPatch,
               .path = kube::ResourcePath("v1", "pods", pod.ns(), pod.name) + "/status",
               .body = json.End().End().Text()})
      .status();
}

// A merge patch would replace the whole list. The test fails the patch if the list has changed.
Status SteeringClient::SetFence(const std::string& node, std::optional<Time> until) {
  ASSIGN_OR_RETURN(const api::Object found, client_.Get(api::Kind::kNode, "", node));
  const std::vector<api::Taint>& taints = std::get<api::Node>(found).taints;
  const auto ours = std::ranges::find(taints, cluster::kFenceTaint, &api::Taint::key);
  if (!until && ours == taints.end()) return absl::OkStatus();
  JsonWriter json;
  const auto operation = [&](const char* name, std::string_view path) -> JsonWriter& {
    return json.BeginObject().Field("op", name).Field("path", fmt::format("/spec/taints{}", path));
  };
  json.BeginArray();
  if (ours != taints.end()) {
    operation("test", fmt::format("/{}/key", ours - taints.begin()))
        .Field("value", cluster::kFenceTaint)
        .End();
    operation("remove", fmt::format("/{}", ours - taints.begin())).End();
  } else if (taints.empty()) {
    operation("test", "").Key("value").Null().End();
    operation("add", "").BeginArray("value").End().End();
  }
  if (until) {
    operation("add", "/-")
        .BeginObject("value")
        .Field("key", cluster::kFenceTaint)
        .Field("effect", "NoSchedule");
    json.Field("value", std::to_string(until->time_since_epoch().count())).End().End();
  }
  const Status patched = Send({.method = kube::Method::kPatch,
                               .path = kube::ResourcePath("v1", "nodes", "", node),
                               .body = json.End().Text(),
                               .content_type = "application/json-patch+json"})
                             .status();
  return absl::IsPermissionDenied(patched) ? NotGranted("patch nodes") : patched;
}

}  // namespace rebalancer::controller
