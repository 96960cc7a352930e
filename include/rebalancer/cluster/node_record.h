#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "rebalancer/api/node.h"
#include "rebalancer/base/time.h"
#include "rebalancer/cluster/pool.h"
#include "rebalancer/cluster/resources.h"

namespace rebalancer::cluster {

inline constexpr std::string_view kOsKey = "kubernetes.io/os";
inline constexpr std::string_view kArchitectureKey = "kubernetes.io/arch";

// Our NoSchedule taint on a node that we clear. Its value is the Unix time at which it lapses.
// cluster-autoscaler leaves taints with this prefix out of its templates for new nodes.
inline constexpr std::string_view kFenceTaint =
    "status-taint.cluster-autoscaler.kubernetes.io/rebalancer";

// A condition of a node that is, or may be, a fault.
struct NodeProblem {
  std::string condition;
  bool certain = false;  // Otherwise we know no more than that it is True.

  auto operator<=>(const NodeProblem&) const = default;
};

struct NodeRecord {
  Shared<std::string> name;
  api::StringMap labels;
  std::vector<api::Taint> taints;
  Resources allocatable;
  int64_t max_pods = 0;
  std::vector<Shared<api::NodeImage>> images;
  std::string os;  // Empty where it is not known.
  std::string architecture;
  std::vector<api::RuntimeHandler> runtime_handlers;  // Empty where they are not reported.
  std::vector<std::string> declared_features;
  std::optional<bool> supplemental_groups_policy;
  std::vector<NodeProblem> problems;
  Time created;
  Time ready_since;
  bool ready = false;
  bool cordoned = false;
  bool leaving = false;  // It is being deleted, or an autoscaler has marked it for removal.
  std::optional<Time> fenced_until;
  std::string_view keep_annotation;  // The one that tells an autoscaler not to remove it, if any.

  bool operator==(const NodeRecord&) const = default;
};

NodeRecord RecordNode(api::Node node, Pool<std::string>& names, Pool<api::NodeImage>& images);

// One that an agent, an autoscaler or Kubernetes itself sets for a while and takes away again.
bool IsTransient(const api::Taint& taint);

bool Tolerates(const std::vector<api::Toleration>& tolerations, const api::Taint& taint);

}  // namespace rebalancer::cluster
