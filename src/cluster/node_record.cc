#include "rebalancer/cluster/node_record.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

namespace rebalancer::cluster {
namespace {

constexpr std::array<std::string_view, 4> kRemovalTaints = {
    "DeletionCandidateOfClusterAutoscaler", "ToBeDeletedByClusterAutoscaler",
    "karpenter.sh/disrupted", "karpenter.sh/disruption"};

}  // namespace

NodeRecord RecordNode(api::Node node, Pool<std::string>& names, Pool<api::NodeImage>& images) {
  const api::Quantity* max_pods = api::Find(node.allocatable, "pods");
  NodeRecord record = {
      .name = names.Intern(std::move(node.metadata.name)),
      .labels = std::move(node.metadata.labels),
      .taints = std::move(node.taints),
      .allocatable = Resources::From(node.allocatable),
      .max_pods = max_pods != nullptr ? max_pods->milli / 1000 : 0,
      .created = node.metadata.creation_timestamp.value_or(Time()),
      .cordoned = node.unschedulable,
  };
  record.labels.shrink_to_fit();
  record.images.reserve(node.images.size());
  for (api::NodeImage& image : node.images)
    record.images.push_back(images.Intern(std::move(image)));
  for (const api::Condition& condition : node.conditions) {
    if (condition.type != "Ready") continue;
    record.ready = condition.status == api::ConditionStatus::kTrue;
    record.ready_since = condition.last_transition_time.value_or(Time());
  }
  record.leaving = node.metadata.deletion_timestamp.has_value() ||
                   std::ranges::any_of(record.taints, [](const api::Taint& taint) {
                     return std::ranges::count(kRemovalTaints, taint.key) > 0;
                   });
  return record;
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
