#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "rebalancer/api/node.h"
#include "rebalancer/base/time.h"
#include "rebalancer/cluster/pool.h"
#include "rebalancer/cluster/resources.h"

namespace rebalancer::cluster {

struct NodeRecord {
  Shared<std::string> name;
  api::StringMap labels;
  std::vector<api::Taint> taints;
  Resources allocatable;
  int64_t max_pods = 0;
  std::vector<Shared<api::NodeImage>> images;
  Time created;
  Time ready_since;
  bool ready = false;
  bool cordoned = false;
  bool leaving = false;  // It is being deleted, or an autoscaler has marked it for removal.

  bool operator==(const NodeRecord&) const = default;
};

NodeRecord RecordNode(api::Node node, Pool<std::string>& names, Pool<api::NodeImage>& images);

bool Tolerates(const std::vector<api::Toleration>& tolerations, const api::Taint& taint);

}  // namespace rebalancer::cluster
