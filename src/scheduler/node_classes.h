#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "rebalancer/cluster/node_set.h"
#include "rebalancer/cluster/topology.h"

namespace rebalancer::scheduler {

// Stands for `count` nodes that the relative scores cannot tell apart.
struct NodeClass {
  cluster::NodeId node;
  int32_t count;
};

// Sorts nodes into classes, so that each sample of nodes is scored once a class, not once a node.
class NodeClasses {
 public:
  explicit NodeClasses(cluster::NodeId nodes) : class_of_(nodes) {}

  // Afterwards, the nodes of a class have equal values.
  void Split(std::span<const int32_t> value_by_node);
  void Split(const cluster::Topology& topology);

  uint32_t Of(cluster::NodeId node) const { return class_of_[node]; }
  std::span<const uint32_t> by_node() const { return class_of_; }
  uint32_t size() const { return size_; }

 private:
  std::vector<uint32_t> class_of_;
  uint32_t size_ = 1;
};

}  // namespace rebalancer::scheduler
