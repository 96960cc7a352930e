#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "rebalancer/base/time.h"
#include "rebalancer/cluster/cluster.h"
#include "rebalancer/strategies/measure.h"
#include "rebalancer/strategies/usage.h"

namespace rebalancer::strategies {

struct Context {
  const cluster::Cluster& cluster;
  // The Ready nodes that the policy's nodeSelector matches. Only their pods can be moved.
  const cluster::NodeSet& visible;
  Time now;
  const Usage& usage;
};

struct Proposal {
  const cluster::Pod* pod;
  Measure measure;
  // How badly it should go. Among the proposals of a tier, the largest is tried first.
  int64_t urgency;
};

// Proposes victims and measures placements; it never evicts. The planner applies its Scope and the
// protections, and makes a new one for each run.
class Strategy {
 public:
  virtual ~Strategy() = default;

  // Comes first, before each pass, and whenever the Cluster is rebuilt, which renumbers the nodes.
  virtual void Survey(const Context& /*context*/) {}

  // Adds live or finished pods of `workload`, best in the order of workload.pods.
  virtual void Propose(const Context& /*context*/, const cluster::Workload& /*workload*/,
                       std::vector<Proposal>& /*proposals*/) const {}

  // Its own measure, if that is not among the declared rules. `pod` has been lifted out of the
  // cluster; pod.node is where it was.
  virtual void AddCosts(const Context& /*context*/, const cluster::Pod& /*pod*/,
                        std::vector<PlacementCost>& /*costs*/) const {}

  // Nodes to be emptied whole or not at all, for Measure::kUnderusedNodes. In order.
  virtual std::vector<cluster::NodeId> NodesToEmpty(const Context& /*context*/) const { return {}; }
  // False for a pod that may stay on such a node.
  virtual bool Drains(const cluster::Pod& /*pod*/) const { return true; }

  // Any strategy's move of `pod`, which is still on its old node. `to` may be kNoNode.
  virtual void Moved(const Context& /*context*/, const cluster::Pod& /*pod*/,
                     cluster::NodeId /*to*/) {}
  // That move did not happen after all. It may never have been told of it.
  virtual void MoveWithdrawn(const Context& /*context*/, const cluster::PodRecord& /*pod*/) {}
};

// The pods that a strategy's `namespaces` and `labelSelector` let it see.
struct Scope {
  std::vector<std::string> included_namespaces;  // Empty: all.
  std::vector<std::string> excluded_namespaces;
  api::LabelSelector selector;

  bool Covers(const cluster::PodLabels& pod) const;
};

// Which way a strategy pushes pods, which the scheduler may work against.
enum class Tendency : uint8_t { kNeither, kSpreads, kPacks };

struct Consolidation {
  std::map<std::string, double> target_percents = {{"cpu", 90}, {"memory", 90}};
  api::LabelSelector nodes;  // Those that may go.
  int64_t min_nodes = 0;     // Of those.
  std::optional<int64_t> max_nodes_per_run;
  std::string price_label;
  Duration keep_empty_for = std::chrono::minutes(15);
};

struct RoomMaking {
  Duration min_pending_time = std::chrono::minutes(2);
  int64_t max_moves_per_pod = 30;
};

// A strategy with its arguments, as a policy gives it.
struct StrategyConfig {
  std::string name;
  Scope scope;
  // Evict for a hard rule even if the replacement must wait for a new node.
  bool allow_pending = false;
  Tendency tendency = Tendency::kNeither;
  bool goes_by_age = false;
  // What must be fetched into Usage for it.
  bool needs_kubernetes_metrics = false;
  std::optional<std::string> prometheus_query;
  std::function<std::unique_ptr<Strategy>()> make = [] { return std::make_unique<Strategy>(); };

  // These propose nothing: the planner works out all of their moves together.
  std::optional<Consolidation> consolidation;
  std::optional<RoomMaking> room_making;

  bool packs() const { return consolidation || room_making; }
  bool measures_usage() const { return needs_kubernetes_metrics || prometheus_query; }
};

}  // namespace rebalancer::strategies
