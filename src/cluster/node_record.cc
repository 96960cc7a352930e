#include "rebalancer/cluster/node_record.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include "rebalancer/api/annotations.h"

namespace rebalancer::cluster {
namespace {

constexpr std::array<std::string_view, 4> kRemovalTaints = {
    "DeletionCandidateOfClusterAutoscaler", "ToBeDeletedByClusterAutoscaler",
    "karpenter.sh/disrupted", "karpenter.sh/disruption"};

bool EndsWithAny(std::string_view text, std::initializer_list<std::string_view> endings) {
  return std::ranges::any_of(endings, [&](std::string_view end) { return text.ends_with(end); });
}

bool HasAny(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(
      parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

// Anyone may add conditions, so only their names tell which status is the bad one. The kubelet's
// and node-problem-detector's are faults when True; others, such as EKS's KernelReady, when False.
std::optional<NodeProblem> ProblemIn(const api::Condition& condition) {
  const std::string type = absl::AsciiStrToLower(condition.type);
  const bool is_negated = EndsWithAny(type, {"notready", "unhealthy", "unavailable"});
  if (!is_negated && EndsWithAny(type, {"ready", "healthy", "available"})) {
    if (condition.status != api::ConditionStatus::kFalse) return std::nullopt;
    return NodeProblem{condition.type + "=False", true};
  }
  if (condition.status != api::ConditionStatus::kTrue) return std::nullopt;
  if (is_negated || HasAny(type, {"pressure", "problem", "deadlock", "readonly", "frequent",
                                  "corrupt", "error", "fail", "shutdown", "unreachable"}))
    return NodeProblem{condition.type, true};
  const bool harmless =
      type.starts_with("deprecated") ||
      EndsWithAny(type, {"voter", "changed", "initialized", "registered", "provisioned",
                         "configured", "installed", "enabled", "synced", "succeeded", "running"});
  return harmless ? std::nullopt : std::optional(NodeProblem{condition.type});
}

std::string LabelOr(const api::StringMap& labels, std::string_view key,
                    const std::string& otherwise) {
  const std::string* value = api::Find(labels, key);
  return value != nullptr ? *value : otherwise;
}

}  // namespace

NodeRecord RecordNode(api::Node node, Pool<std::string>& names, Pool<api::NodeImage>& images) {
  const api::Quantity* max_pods = api::Find(node.allocatable, "pods");
  NodeRecord record = {
      .name = names.Intern(std::move(node.metadata.name)),
      .labels = std::move(node.metadata.labels),
      .taints = std::move(node.taints),
      .allocatable = Resources::From(node.allocatable),
      .max_pods = max_pods != nullptr ? max_pods->milli / 1000 : 0,
      .runtime_handlers = std::move(node.runtime_handlers),
      .declared_features = std::move(node.declared_features),
      .supplemental_groups_policy = node.supplemental_groups_policy,
      .created = node.metadata.creation_timestamp.value_or(Time()),
      .cordoned = node.unschedulable,
  };
  record.labels.shrink_to_fit();
  record.os = LabelOr(record.labels, kOsKey, node.operating_system);
  record.architecture = LabelOr(record.labels, kArchitectureKey, node.architecture);
  record.images.reserve(node.images.size());
  for (api::NodeImage& image : node.images)
    record.images.push_back(images.Intern(std::move(image)));
  for (const api::Condition& condition : node.conditions) {
    if (condition.type != "Ready") {
      if (auto problem = ProblemIn(condition)) record.problems.push_back(*std::move(problem));
      continue;
    }
    record.ready = condition.status == api::ConditionStatus::kTrue;
    record.ready_since = condition.last_transition_time.value_or(Time());
  }
  record.leaving = node.metadata.deletion_timestamp.has_value() ||
                   std::ranges::any_of(record.taints, [](const api::Taint& taint) {
                     return std::ranges::count(kRemovalTaints, taint.key) > 0;
                   });
  if (const auto fence = std::ranges::find(record.taints, kFenceTaint, &api::Taint::key);
      fence != record.taints.end()) {
    uint32_t seconds = 0;
    record.fenced_until =
        Time(std::chrono::seconds(absl::SimpleAtoi(fence->value, &seconds) ? seconds : 0));
  }
  for (const std::string_view key :
       {api::annotation::kScaleDownDisabled, api::annotation::kDoNotDisrupt,
        api::annotation::kDoNotConsolidate}) {
    if (LabelOr(node.metadata.annotations, key, "") == "true") record.keep_annotation = key;
  }
  return record;
}

bool IsTransient(const api::Taint& taint) {
  const std::string& key = taint.key;
  if (key.starts_with("node.kubernetes.io/"))
    return EndsWithAny(key, {"/not-ready", "/unreachable", "/network-unavailable", "-pressure"});
  return std::ranges::count(kRemovalTaints, key) > 0 || key.starts_with("readiness.k8s.io/") ||
         HasAny(key, {"-taint.cluster-autoscaler.kubernetes.io/"}) ||
         EndsWithAny(key, {"not-ready", "NotReady", "/uninitialized", "/unregistered"});
}

bool Tolerates(const std::vector<api::Toleration>& tolerations, const api::Taint& taint) {
  return std::ranges::any_of(tolerations, [&](const api::Toleration& toleration) {
    if (toleration.effect != api::TaintEffect::kUnset && toleration.effect != taint.effect)
      return false;
    if (!toleration.key.empty() && toleration.key != taint.key) return false;
    return toleration.op == api::TolerationOperator::kExists ||
           (toleration.op == api::TolerationOperator::kEqual && toleration.value == taint.value);
  });
}

}  // namespace rebalancer::cluster
