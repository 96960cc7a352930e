#pragma once

#include <string>
#include <vector>

#include "harness/control_plane.h"
#include "harness/kubelet.h"
#include "harness/objects.h"
#include "harness/workloads.h"

namespace rebalancer::e2e {

// Replicas per node, in the order in which the nodes were added; or per zone, by zone name.
using Counts = std::vector<int>;

// A control plane with its kubelets, and the verbs that tests set it up and inspect it with.
class Cluster : public ControlPlane {
 public:
  explicit Cluster(const ControlPlaneOptions& options = {});

  Kubelet& kubelet() { return kubelet_; }

  void Add(const Node& node);
  void Add(const Workload& workload);  // The scheduler places it; call Settle to wait.
  void Add(const Json& object);
  // Adds nodes named n1, n2... and goes on counting from one call to the next.
  void AddNodes(int count, const std::string& zone = "a");
  void AddVolume(const std::string& claim, const std::string& zone);  // Waits until it is bound.
  // Gives a node the spec and status of this description, and its labels too.
  void Update(const Node& node);

  // Creates the workload with that many replicas on each node, whatever its rules say, and waits
  // until it has settled. A StatefulSet's pods are handed out in the order of their names.
  void Place(const Workload& workload, const Counts& layout);
  // The same with one node name for each replica. The nodes need not exist yet.
  void PlaceOn(Workload workload, const std::vector<std::string>& nodes);
  // Takes up CPU with a bare pod, which nothing may move.
  void Occupy(const std::string& node, const std::string& cpu, const std::string& memory = "128Mi");

  void Bind(const PodState& pod, const std::string& node);
  // Sets or clears spec.unschedulable alone, with no taint.
  void SetCordon(const std::string& node, bool cordoned);
  // Makes the pod look created and started that long ago.
  void Backdate(const PodState& pod, Duration age);

  // Waits until no pod is Pending, starting or terminating (but for timings of kNever), no replica
  // is missing, and the controllers' and budgets' statuses say so. With a name, for one workload.
  void Settle(const std::string& workload = "");
  // What Settle is waiting for; empty if nothing.
  std::string Unsettled(const std::string& workload = "");

  std::vector<PodState> Pods(const std::string& workload = "");  // Live ones, by name.
  std::vector<std::string> Pending();
  Counts PerNode(const std::string& workload);
  Counts PerZone(const std::string& workload);
  int Evictions() { return static_cast<int>(audit().Evicted().size()); }

  // Removes what tests and the product have made, and clears the audit log and the history.
  // Namespaces stay, empty.
  void Wipe();

 private:
  Kubelet kubelet_;
  std::vector<Json> nodes_;
};

}  // namespace rebalancer::e2e
