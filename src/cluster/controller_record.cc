#include "rebalancer/cluster/controller_record.h"

#include <algorithm>
#include <utility>

namespace rebalancer::cluster {
namespace {

// Whether a workload's controller has acted on its latest spec.
bool IsObserved(const api::ObjectMeta& metadata, int64_t observed_generation) {
  // Its pods can only have come from a spec that was never edited, whatever the status says.
  return metadata.generation <= std::max<int64_t>(observed_generation, 1);
}

}  // namespace

DeploymentRecord RecordDeployment(api::Deployment deployment) {
  return {.replicas = deployment.replicas,
          .max_surge = deployment.max_surge,
          .strategy = deployment.strategy,
          .observed = IsObserved(deployment.metadata, deployment.observed_generation),
          .annotations = std::move(deployment.metadata.annotations)};
}

template <typename Controller>
ControllerRecord ControllerRecorder::RecordCommon(Controller& controller,
                                                  api::LabelSelector&& selector,
                                                  PodRecorder& pods) {
  ControllerRecord record = {
      .uid = std::move(controller.metadata.uid),
      .replicas = controller.replicas,
      .min_ready_seconds = controller.min_ready_seconds,
      .terminating = controller.metadata.deletion_timestamp.has_value(),
  };
  if (controller.replicas > 0) record.selector = selectors_.Intern(std::move(selector));
  for (api::OwnerReference& owner : controller.metadata.owner_references) {
    // Some operators own their StatefulSets without claiming to control them.
    if (owner.controller || (std::is_same_v<Controller, api::StatefulSet> && !record.parent))
      record.parent = parents_.Intern(std::move(owner));
  }
  api::PodSpec& spec = controller.pod_template.spec;
  TemplateRecord pod_template = {.names_node = !spec.node_name.empty()};
  for (const api::Volume& volume : spec.volumes) {
    if (volume.empty_dir) pod_template.empty_dirs.push_back(volume.name);
  }
  if (controller.replicas > 0 && !spec.containers.empty())
    pod_template.spec = pods.RecordSpec(spec, {});
  record.pod_template = templates_.Intern(std::move(pod_template));
  return record;
}

ControllerRecord ControllerRecorder::Record(api::ReplicaSet set, PodRecorder& pods) {
  return RecordCommon(set, std::move(set.selector), pods);
}

ControllerRecord ControllerRecorder::Record(api::ReplicationController controller,
                                            PodRecorder& pods) {
  return RecordCommon(controller, {.match_labels = std::move(controller.selector)}, pods);
}

ControllerRecord ControllerRecorder::Record(api::StatefulSet set, PodRecorder& pods) {
  ControllerRecord record = RecordCommon(set, std::move(set.selector), pods);
  record.update = updates_.Intern(StatefulSetUpdate{
      .strategy = set.update_strategy,
      .partition = set.partition,
      .first_ordinal = set.first_ordinal,
      .observed = IsObserved(set.metadata, set.observed_generation),
      .current_revision = std::move(set.current_revision),
      .update_revision = std::move(set.update_revision),
  });
  return record;
}

void ControllerRecorder::Sweep() {
  parents_.Sweep();
  selectors_.Sweep();
  templates_.Sweep();
  updates_.Sweep();
}

}  // namespace rebalancer::cluster
