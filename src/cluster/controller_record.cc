#include "rebalancer/cluster/controller_record.h"

#include <algorithm>
#include <utility>

namespace rebalancer::cluster {
namespace {

enum class TemplateEdits : uint8_t { kRollOut, kGoUnnoticed };

template <typename Controller>
ControllerRecord RecordCommon(Controller& controller, api::LabelSelector&& selector,
                              TemplateEdits edits, PodRecorder& recorder) {
  ControllerRecord record = {
      .uid = std::move(controller.metadata.uid),
      .replicas = controller.replicas,
      .min_ready_seconds = controller.min_ready_seconds,
      .terminating = controller.metadata.deletion_timestamp.has_value(),
  };
  record.selector = std::move(selector);
  for (api::OwnerReference& owner : controller.metadata.owner_references) {
    if (owner.controller) record.parent = std::move(owner);
  }
  api::PodSpec& spec = controller.pod_template.spec;
  record.pod_template.names_node = !spec.node_name.empty();
  for (const api::Volume& volume : spec.volumes) {
    if (volume.empty_dir) record.pod_template.empty_dirs.push_back(volume.name);
  }
  if (edits == TemplateEdits::kGoUnnoticed && !record.parent) {
    record.pod_template.spec = recorder.Record({.spec = std::move(spec)}).spec;
  }
  return record;
}

}  // namespace

bool IsObserved(const api::ObjectMeta& metadata, int64_t observed_generation) {
  // Its pods can only have come from a spec that was never edited, whatever the status says.
  return metadata.generation <= std::max<int64_t>(observed_generation, 1);
}

ControllerRecord RecordController(api::ReplicaSet set, PodRecorder& recorder) {
  return RecordCommon(set, std::move(set.selector), TemplateEdits::kGoUnnoticed, recorder);
}

ControllerRecord RecordController(api::ReplicationController controller, PodRecorder& recorder) {
  return RecordCommon(controller, {.match_labels = std::move(controller.selector)},
                      TemplateEdits::kGoUnnoticed, recorder);
}

ControllerRecord RecordController(api::StatefulSet set, PodRecorder& recorder) {
  ControllerRecord record =
      RecordCommon(set, std::move(set.selector), TemplateEdits::kRollOut, recorder);
  record.update = {
      .strategy = set.update_strategy,
      .partition = set.partition,
      .first_ordinal = set.first_ordinal,
      .observed = IsObserved(set.metadata, set.observed_generation),
      .current_revision = std::move(set.current_revision),
      .update_revision = std::move(set.update_revision),
  };
  return record;
}

}  // namespace rebalancer::cluster
