#include "harness/cluster.h"

#include <algorithm>
#include <map>
#include <stdexcept>

#include <fmt/format.h>

namespace rebalancer::e2e {

Cluster::Cluster(const ControlPlaneOptions& options) : ControlPlane(options), kubelet_(api()) {}

void Cluster::Add(const Node& node) { nodes_.push_back(api().Create(node.json())); }

void Cluster::Add(const Workload& workload) { Add(workload.json()); }

void Cluster::Add(const Json& object) {
  // A namespace outlives the wipe, so it may be left from an earlier test.
  if (object.at("kind") == "Namespace" &&
      api().Try(kube::Method::kPut, PathOf(object), object) == 200) {
    return;
  }
  api().Create(object);
}

void Cluster::AddNodes(int count, const std::string& zone) {
  for (int i = 0; i < count; ++i) Add(Node(fmt::format("n{}", nodes_.size() + 1)).Zone(zone));
}

void Cluster::AddVolume(const std::string& claim, const std::string& zone) {
  Add(ZonalVolume(claim, zone));
  Add(Claim(claim));
  WaitUntil("the claim " + claim + " is bound",
            [&] { return Field(api().Get(PathOf(Claim(claim))), "/status/phase") == "Bound"; });
}

void Cluster::Update(const Node& node) {
  const std::string path = PathOf(node.json());
  Json patch = {{"spec", {{"taints", nullptr}, {"unschedulable", nullptr}}}};
  patch.update(node.json(), /*merge_objects=*/true);
  api().Patch(path + "/status", {{"status", node.json()["status"]}});
  const Json updated = api().Patch(path, patch);
  for (Json& known : nodes_) {
    if (known["metadata"]["name"] == updated["metadata"]["name"]) known = updated;
  }
}

void Cluster::Place(const Workload& workload, const Counts& layout) {
  std::vector<std::string> nodes;
  for (size_t i = 0; i < layout.size(); ++i) {
    nodes.insert(nodes.end(), layout[i], Field(nodes_.at(i), "/metadata/name"));
  }
  PlaceOn(workload, nodes);
}

void Cluster::PlaceOn(Workload workload, const std::vector<std::string>& nodes) {
  if (workload.json()["kind"] == "Pod") {
    if (nodes.size() != 1) throw std::runtime_error("a bare pod goes on exactly one node");
    Add(workload.Spec({{"nodeName", nodes[0]}}));
    Settle(workload.name());
    return;
  }
  std::vector<std::string> open;
  for (const Json& node : api().List("/api/v1/nodes")) {
    if (!Field<bool>(node, "/spec/unschedulable")) open.push_back(Field(node, "/metadata/name"));
  }
  for (const std::string& node : open) SetCordon(node, true);
  Add(workload.Replicas(static_cast<int>(nodes.size())));
  size_t bound = 0;
  WaitUntil("the pods of " + workload.name() + " are bound", [&] {
    const std::vector<PodState> pods = Pods(workload.name());
    // Once the scheduler has given up on a pod, it no longer races with us for it.
    if (!std::ranges::all_of(
            pods, [](const PodState& pod) { return pod.unschedulable || !pod.node.empty(); })) {
      return false;
    }
    for (const PodState& pod : pods) {
      if (pod.node.empty()) Bind(pod, nodes.at(bound++));
    }
    if (pods.size() > bound) throw std::runtime_error(workload.name() + " got past the cordons");
    return bound == nodes.size();
  });
  Settle(workload.name());
  for (const std::string& node : open) SetCordon(node, false);
}

void Cluster::Occupy(const std::string& node, const std::string& cpu, const std::string& memory) {
  PlaceOn(BarePod("resident-" + node).Requests(cpu, memory), {node});
}

void Cluster::Bind(const PodState& pod, const std::string& node) {
  api().Post(pod.path() + "/binding",
             Object("v1", "Binding", pod.name, {{"target", {{"kind", "Node"}, {"name", node}}}}));
}

void Cluster::SetCordon(const std::string& node, bool cordoned) {
  api().Patch("/api/v1/nodes/" + node, {{"spec", {{"unschedulable", cordoned}}}});
}

void Cluster::Backdate(const PodState& pod, Duration age) {
  const std::string then = FormatTime(std::chrono::floor<std::chrono::seconds>(Now() - age));
  Json object = api().Get(pod.path());
  object["metadata"]["creationTimestamp"] = then;
  object["status"]["startTime"] = then;
  etcd().Put({object});  // The API server lets nobody change a creation time.
  WaitUntil("the API server's cache has the older " + pod.name, [&] {
    return Field(api().Get(pod.path(), {{"resourceVersion", "0"}}), "/status/startTime") == then;
  });
}

std::vector<PodState> Cluster::Pods(const std::string& workload) {
  std::vector<PodState> pods = kubelet_.Pods();
  std::erase_if(pods, [&](const PodState& pod) {
    return !pod.live() || (!workload.empty() && pod.workload != workload);
  });
  return pods;
}

std::vector<std::string> Cluster::Pending() {
  std::vector<std::string> pending;
  for (const PodState& pod : Pods()) {
    if (pod.node.empty()) pending.push_back(pod.id());
  }
  return pending;
}

Counts Cluster::PerNode(const std::string& workload) {
  const std::vector<PodState> pods = Pods(workload);
  Counts counts;
  for (const Json& node : nodes_) {
    counts.push_back(
        static_cast<int>(std::ranges::count(pods, Field(node, "/metadata/name"), &PodState::node)));
  }
  return counts;
}

Counts Cluster::PerZone(const std::string& workload) {
  const Counts per_node = PerNode(workload);
  std::map<std::string, int> zones;
  for (size_t i = 0; i < nodes_.size(); ++i) {
    zones[nodes_[i]["metadata"]["labels"].value(kZoneKey, "")] += per_node[i];
  }
  Counts counts;
  for (const auto& [zone, count] : zones) counts.push_back(count);
  return counts;
}

}  // namespace rebalancer::e2e
