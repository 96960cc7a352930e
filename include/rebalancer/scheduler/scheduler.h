#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "rebalancer/cluster/cluster.h"
#include "rebalancer/scheduler/config.h"
#include "rebalancer/scheduler/feasibility.h"
#include "rebalancer/scheduler/kubernetes_version.h"

namespace rebalancer::scheduler {

struct Cycle;

// A pod to place. `pod` gives its owner and volumes, and must not be live in the cluster itself.
struct Incoming {
  const cluster::Pod* pod;
  const cluster::PodSpec* spec;
  const cluster::Identity* identity;

  static Incoming Like(const cluster::Pod& pod) { return {&pod, &pod.spec(), pod.identity}; }
};

struct Landing {
  cluster::NodeId node;
  double chance;
};

struct Prediction {
  Feasibility feasibility;
  std::vector<Landing> landings;  // In node order. Empty when no node fits, or none was scored.
  bool sampled = false;           // The scheduler scores only some of the feasible nodes.

  bool fits() const { return !feasibility.nodes().empty(); }
  // Of those that are equally likely, the first. There must be one.
  cluster::NodeId Likeliest() const;
};

struct NodeScores {
  cluster::NodeId node;
  std::array<std::optional<int64_t>, kPluginCount> weighted;  // Unset where a plugin is skipped.
  int64_t total = 0;
};

struct Unknown {
  std::string what;
  std::string remedy;
};

// A pod that is nominated for a node is only filtered.
enum class Phases : uint8_t { kFilter, kFilterAndScore };

// What to overlook, to learn where a pod could go once that has changed.
enum class Waiver : uint8_t { kNone, kRoom, kTransientTaints };

// A model of kube-scheduler on the current state of one Cluster.
class Scheduler {
 public:
  // `cluster` and `config` must outlive it.
  Scheduler(cluster::Cluster& cluster, const Config& config, KubernetesVersion version);
  ~Scheduler();

  // Why we cannot predict this pod. The calls below need a pod for which this is unset, or at least
  // one whose scheduler has a profile.
  std::optional<Unknown> WhyUnpredictable(const Incoming& incoming,
                                          Phases phases = Phases::kFilterAndScore) const;

  Feasibility Filter(const Incoming& incoming, Waiver waiver = Waiver::kNone) const;
  Prediction Predict(const Incoming& incoming) const;
  // As if the scheduler scored all of `nodes`. In node order.
  std::vector<NodeScores> Score(const Incoming& incoming, const cluster::NodeSet& nodes) const;
  // For a pod that fits nowhere: whether it could push out pods of lower priority.
  bool MightPreempt(const Incoming& incoming, const Feasibility& feasibility) const;
  // What `node` has too little of: "500m CPU", "room for another pod".
  std::vector<std::string> Shortfalls(const Incoming& incoming, cluster::NodeId node) const;
  // The quick part of Filter, for one node.
  bool HasRoom(const Incoming& incoming, cluster::NodeId node) const;

  // Whether the cluster is too large for the pod's scheduler to score every node.
  bool SamplesNodesFor(const cluster::PodSpec& spec) const;

  cluster::Cluster& cluster() const { return cluster_; }
  const Config& config() const { return config_; }

 private:
  struct Caches;

  Cycle CycleOf(const Incoming& incoming) const;

  cluster::Cluster& cluster_;
  const Config& config_;
  KubernetesVersion version_;
  std::unique_ptr<Caches> caches_;
};

}  // namespace rebalancer::scheduler
