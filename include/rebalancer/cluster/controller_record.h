#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rebalancer/api/workload.h"
#include "rebalancer/cluster/pod_record.h"

namespace rebalancer::cluster {

// What a replacement would get from its owner's template, before admission adds to it.
struct TemplateRecord {
  std::vector<std::string> empty_dirs;
  bool names_node = false;
  Shared<PodSpec> spec;  // Null while its owner wants no pods.

  auto operator<=>(const TemplateRecord&) const = default;
};

struct StatefulSetUpdate {
  api::UpdateStrategy strategy = api::UpdateStrategy::kRollingUpdate;
  int32_t partition = 0;
  int32_t first_ordinal = 0;
  bool observed = true;  // The revisions below reflect the current spec.
  std::string current_revision;
  std::string update_revision;

  auto operator<=>(const StatefulSetUpdate&) const = default;
};

// A ReplicaSet, ReplicationController or StatefulSet. A Deployment keeps ten old ReplicaSets, so
// these are many, and share what they can.
struct ControllerRecord {
  std::string uid;
  Shared<api::OwnerReference> parent;  // Null if nothing owns it.
  int32_t replicas = 0;
  int32_t min_ready_seconds = 0;
  bool terminating = false;
  Shared<api::LabelSelector> selector;  // Null while it wants no pods.
  Shared<TemplateRecord> pod_template;
  Shared<StatefulSetUpdate> update;  // Null but for a StatefulSet.

  bool operator==(const ControllerRecord&) const = default;
};

struct DeploymentRecord {
  int32_t replicas = 1;
  std::optional<api::CountOrPercent> max_surge;
  api::UpdateStrategy strategy = api::UpdateStrategy::kRollingUpdate;
  bool observed = true;  // Its controller has acted on its latest spec.
  api::StringMap annotations;

  bool operator==(const DeploymentRecord&) const = default;
};

DeploymentRecord RecordDeployment(api::Deployment deployment);

class ControllerRecorder {
 public:
  ControllerRecord Record(api::ReplicaSet set, PodRecorder& pods);
  ControllerRecord Record(api::ReplicationController controller, PodRecorder& pods);
  ControllerRecord Record(api::StatefulSet set, PodRecorder& pods);
  // Before the PodRecorder's, since templates hold its specs.
  void Sweep();

 private:
  template <typename Controller>
  ControllerRecord RecordCommon(Controller& controller, api::LabelSelector&& selector,
                                PodRecorder& pods);

  Pool<api::OwnerReference> parents_;
  Pool<api::LabelSelector> selectors_;
  Pool<TemplateRecord> templates_;
  Pool<StatefulSetUpdate> updates_;
};

}  // namespace rebalancer::cluster
