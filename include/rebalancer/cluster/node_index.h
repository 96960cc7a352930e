#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "rebalancer/cluster/node_set.h"
#include "rebalancer/cluster/store.h"
#include "rebalancer/cluster/topology.h"

namespace rebalancer::cluster {

struct ImageSpread {
  int64_t size_bytes = 0;
  std::vector<NodeId> nodes;
};

// Answers the questions that depend on the nodes alone, each worked out once. References stay valid
// for the life of the index, and equal node sets have equal addresses.
class NodeIndex {
 public:
  explicit NodeIndex(const Table<NodeRecord>& nodes);
  ~NodeIndex();

  NodeId size() const { return static_cast<NodeId>(records_.size()); }
  const NodeRecord& operator[](NodeId node) const { return *records_[node]; }
  const std::string& NameOf(NodeId node) const { return *records_[node]->name; }
  // kNoNode when there is none of that name.
  NodeId Find(std::string_view name) const;

  const NodeSet& all() const;
  std::span<const NodeId> tainted() const { return tainted_; }

  const Topology& TopologyOf(std::string_view key) const;
  // Each node as a domain of its own, whatever its hostname label says.
  const Topology& ByNode() const;
  const Domains& DomainsOf(const Topology& topology, const NodeSet& nodes) const;

  const NodeSet& Matching(const api::NodeSelectorTerm& term) const;
  NodeSet Matching(const api::NodeSelector& selector) const;
  const NodeSet& Matching(const api::LabelSelector& selector) const;
  // By nodeSelector and required node affinity.
  const NodeSet& SelectedBy(const NodeRules& rules) const;
  // Without a NoSchedule or NoExecute taint that the pod does not tolerate.
  const NodeSet& ToleratedBy(const NodeRules& rules) const;
  // The same, once the transient taints have gone.
  const NodeSet& ToleratedInTheEndBy(const NodeRules& rules) const;
  // Not cordoned, or the pod tolerates that.
  const NodeSet& OpenTo(const NodeRules& rules) const;
  // Selected, tolerated, open and Ready, and not spare.
  const NodeSet& UsableBy(const NodeRules& rules) const;
  // The summed weights of the matching terms, by node.
  std::vector<int32_t> Preference(std::span<const api::PreferredNodeTerm> terms) const;

  // Nodes that are to be given back, and so are left out of every even share.
  const NodeSet& spare() const { return spare_; }
  void SetSpare(NodeSet nodes);

  // Null when no node has the image.
  const ImageSpread* FindImage(std::string_view name) const;

  const NodeSet& Intern(NodeSet nodes) const;

 private:
  struct Caches;
  struct Admission;

  const Admission& AdmissionOf(const NodeRules& rules) const;

  std::vector<const NodeRecord*> records_;
  std::vector<NodeId> tainted_;
  NodeSet spare_;
  std::unique_ptr<Caches> caches_;
};

}  // namespace rebalancer::cluster
