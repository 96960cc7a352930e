#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rebalancer/base/status.h"
#include "rebalancer/cluster/cluster.h"
#include "rebalancer/kube/api_client.h"

namespace rebalancer::controller {

// Starting the replacement first. A pod without its pod-template-hash label is let go by its
// ReplicaSet, which makes another, while the old one serves on behind its Services.

struct ReleasedPod {
  cluster::Shared<cluster::PodRecord> pod;
  std::string replica_set;
  std::string replica_set_uid;
  std::string hash;
  std::string deployment_uid;  // Empty if it is no longer among the owners.

  // Unset unless it bears our mark.
  static std::optional<ReleasedPod> From(const cluster::Shared<cluster::PodRecord>& pod);

  // What a Deployment's pod becomes when it is released.
  static ReleasedPod ToBe(const cluster::Pod& pod);

  // The Workload::key that it had.
  std::string WorkloadKey() const { return pod->ns() + "/ReplicaSet/" + replica_set; }
};

// One patch takes the label off, leaves the mark, and makes the Deployment an owner, so that the
// pod is collected with it. After an error other than a refusal, it may have been released all the
// same.
Status Release(kube::ApiClient& client, const cluster::Pod& pod);

// Undoes that. The ReplicaSet has the pod back, and removes the one that it needs least. If the
// ReplicaSet is gone, or goes before it has noticed, the garbage collector removes this one.
Status Restore(kube::ApiClient& client, const ReleasedPod& released);

}  // namespace rebalancer::controller
