#pragma once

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
  // Kept only where the template can be edited without a rollout.
  Shared<PodSpec> spec;

  bool operator==(const TemplateRecord&) const = default;
};

struct StatefulSetUpdate {
  api::UpdateStrategy strategy = api::UpdateStrategy::kRollingUpdate;
  int32_t partition = 0;
  int32_t first_ordinal = 0;
  bool observed = true;  // The revisions below reflect the current spec.
  std::string current_revision;
  std::string update_revision;

  bool operator==(const StatefulSetUpdate&) const = default;
};

// A ReplicaSet, ReplicationController or StatefulSet.
struct ControllerRecord {
  std::string uid;
  std::optional<api::OwnerReference> parent;
  int32_t replicas = 0;
  int32_t min_ready_seconds = 0;
  bool terminating = false;
  api::LabelSelector selector;
  TemplateRecord pod_template;
  std::optional<StatefulSetUpdate> update;

  bool operator==(const ControllerRecord&) const = default;
};

// Whether a workload's controller has acted on its latest spec.
bool IsObserved(const api::ObjectMeta& metadata, int64_t observed_generation);

ControllerRecord RecordController(api::ReplicaSet set, PodRecorder& recorder);
ControllerRecord RecordController(api::ReplicationController controller, PodRecorder& recorder);
ControllerRecord RecordController(api::StatefulSet set, PodRecorder& recorder);

}  // namespace rebalancer::cluster
