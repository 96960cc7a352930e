#include "harness/outage.h"

#include <algorithm>
#include <array>
#include <random>

#include <fmt/format.h>

namespace rebalancer::e2e {
namespace {

constexpr std::array<const char*, 3> kOutageZones = {"a", "b", "c"};

// Adds a proxy and an emptyDir to pods labelled mesh=on, as a service mesh's webhook would.
void InjectSidecars(Cluster& cluster) {
  const std::string group = "admissionregistration.k8s.io/v1beta1";
  Json policy = Object(group, "MutatingAdmissionPolicy", "mesh", R"({"spec": {
      "reinvocationPolicy": "Never",
      "matchConstraints": {
        "objectSelector": {"matchLabels": {"mesh": "on"}},
        "resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"],
                           "resources": ["pods"]}]},
      "mutations": [{"patchType": "ApplyConfiguration"}]}})"_json);
  policy["spec"]["mutations"][0]["applyConfiguration"]["expression"] = R"(Object{spec: Object.spec{
      containers: [Object.spec.containers{
        name: "proxy", image: "example.com/proxy:1",
        resources: Object.spec.containers.resources{requests: {"cpu": "100m", "memory": "128Mi"}}}],
      volumes: [Object.spec.volumes{name: "proxy-data", emptyDir: Object.spec.volumes.emptyDir{}}]}})";
  cluster.Add(policy);
  cluster.Add(Object(group, "MutatingAdmissionPolicyBinding", "mesh",
                     {{"spec", {{"policyName", "mesh"}}}}));
  WaitUntil("sidecars are injected", [&] {
    const Json probe = cluster.api().Create(BarePod("probe").Label("mesh", "on").json());
    cluster.api().Delete(PathOf(probe));
    return probe["spec"]["containers"].size() == 2;
  });
}

int AboveEvenShare(const std::map<std::string, int>& counts, size_t domains) {
  size_t total = 0;
  for (const auto& [domain, count] : counts) total += count;
  const int share = static_cast<int>((total + domains - 1) / domains);
  int excess = 0;
  for (const auto& [domain, count] : counts) excess += std::max(0, count - share);
  return excess;
}

int PairsSharing(const std::map<std::string, int>& counts) {
  int pairs = 0;
  for (const auto& [domain, count] : counts) pairs += count * (count - 1) / 2;
  return pairs;
}

}  // namespace

ControlPlaneOptions Outage::Options() {
  return {.api_server_flags = {"--feature-gates=MutatingAdmissionPolicy=true",
                               "--runtime-config=admissionregistration.k8s.io/v1beta1=true"}};
}

Outage::Outage(Cluster& cluster, int nodes, uint32_t seed) : cluster_(cluster) {
  // The generator's raw numbers are the same everywhere; the standard distributions are not.
  std::mt19937 random(seed);
  InjectSidecars(cluster);
  lost_zone_ = kOutageZones[random() % 3];
  std::vector<Node> returning;
  for (int i = 0; i < nodes; ++i) {
    const std::string name = fmt::format("n{:04}", i);
    const std::string zone = zone_of_[name] = kOutageZones[i % 3];
    Node node = Node(name).Zone(zone).Label("pool", zone == lost_zone_ ? "general" : "legacy");
    if (random() % 3 == 0) node.Allocatable("cpu", "16").Allocatable("memory", "64Gi");
    // Of each nine nodes in a zone that stays up, four or five go down as well, which crowds enough
    // replicas onto the rest for a share of them to be a fair measure.
    if (zone == lost_zone_ || i / 3 % 9 < 4 + i % 3 % 2) {
      returning.push_back(node);
      node.Cordoned();
    } else {
      open_nodes_[zone].push_back(name);
    }
    cluster.Add(node);
  }
  AddWorkloads(nodes * 55 / 27, random());
  WaitUntil(
      "the workloads run", [&] { return cluster.Unsettled().empty(); }, kPatience + nodes * 2s);
  for (const Node& node : returning) cluster.Update(node);
}

void Outage::AddWorkloads(int count, uint32_t seed) {
  std::mt19937 random(seed);
  constexpr std::array kReplicas = {1, 2, 2, 3, 3, 3, 4, 5, 6, 6, 8, 9, 12, 12};
  constexpr std::array kCpu = {"50m", "100m", "100m", "200m", "250m", "400m"};
  constexpr std::array kMemory = {"128Mi", "256Mi", "512Mi", "1Gi"};
  const bool large = zone_of_.size() > kLargestFullyScored;
  std::vector<Json> stored;
  // It would delete pods that come before their owner, and add some to an owner that comes first.
  if (large) cluster_.controller_manager().Kill();
  for (int i = 0; i < count; ++i) {
    const std::string name = fmt::format("app{:04}", i);
    Traits& traits = workloads_[name];
    Workload workload = random() % 8 == 0 ? StatefulSet(name) : Deployment(name);
    int replicas = kReplicas[random() % kReplicas.size()];
    const char* cpu = kCpu[random() % kCpu.size()];
    workload.Requests(cpu, kMemory[random() % kMemory.size()]);
    switch (random() % 12) {
      case 0:
      case 1:
        workload.PreferApartFrom(name, 100);
        traits.declares_hosts = true;
        break;
      case 2:
        workload.RequireApartFrom(name);
        traits.declares_hosts = true;
        replicas = std::min(replicas, 6);
        break;
      case 3:
      case 4:
        workload.SoftSpread(kZoneKey);
        break;
      case 5:
        workload.HardSpread(kZoneKey, {{"nodeTaintsPolicy", "Honor"}});
        break;
      case 6:
        workload.OnlyOn("pool", "legacy");
        traits.free_to_spread = false;
        break;
      default:
        break;
    }
    if (random() % 4 == 0) workload.Label("mesh", "on");
    if (random() % 2 == 0) cluster_.Add(Service(name));
    if (random() % 3 == 0) cluster_.Add(MaxUnavailable(name, 1));
    workload.Replicas(replicas);
    if (large && workload.json()["kind"] == "Deployment") {
      Store(workload, random, stored);
    } else {
      cluster_.Add(workload);
    }
  }
  if (!large) return;
  cluster_.etcd().Put(stored);
  cluster_.RestartApiServer();  // So that its caches have them before any controller lists.
  cluster_.controller_manager().Restart();
  // A transaction's objects share one revision. A watch that falls behind and is resumed inside one
  // misses the rest, so the scheduler must list afresh too.
  cluster_.scheduler().Restart();
}

// Deals the replicas to the open zones in turn, and to each zone's nodes likewise.
void Outage::Store(const Workload& deployment, std::mt19937& random, std::vector<Json>& objects) {
  const std::string name = deployment.name();
  const auto owned_by = [](const Json& owner) {
    return Json::array({{{"apiVersion", "apps/v1"},
                         {"kind", owner["kind"]},
                         {"name", owner["metadata"]["name"]},
                         {"uid", owner["metadata"]["uid"]},
                         {"controller", true}}});
  };
  Json parent = deployment.json();
  parent["metadata"].update({{"uid", name}, {"generation", 1}});
  parent["metadata"]["annotations"]["deployment.kubernetes.io/revision"] = "1";
  Json set = parent;
  set["kind"] = "ReplicaSet";
  set["metadata"].update(
      {{"name", name + "-1"}, {"uid", name + "-1"}, {"ownerReferences", owned_by(parent)}});
  set["spec"]["selector"]["matchLabels"]["pod-template-hash"] = "1";
  set["spec"]["template"]["metadata"]["labels"]["pod-template-hash"] = "1";
  set["metadata"]["labels"] = set["spec"]["template"]["metadata"]["labels"];
  objects.insert(objects.end(), {parent, set});

  Json pod = Object("v1", "Pod", "", set["spec"]["template"]);
  pod["metadata"]["ownerReferences"] = owned_by(set);
  pod["status"] = {{"phase", "Running"}};
  pod["status"]["conditions"][0] = {
      {"type", "Ready"}, {"status", "True"}, {"lastTransitionTime", FormatTime(Now() - 24h)}};
  if (pod["metadata"]["labels"].contains("mesh")) {
    pod["spec"]["containers"].push_back(R"({"name": "proxy", "image": "example.com/proxy:1",
        "resources": {"requests": {"cpu": "100m", "memory": "128Mi"}}})"_json);
    pod["spec"]["volumes"][0] = {{"name", "proxy-data"}, {"emptyDir", Json::object()}};
  }
  const uint32_t first_zone = random() % 2;
  for (uint32_t i = 0; i < parent["spec"]["replicas"]; ++i) {
    std::deque<std::string>& nodes = std::next(open_nodes_.begin(), (first_zone + i) % 2)->second;
    const bool doubles_up = i >= 2 && !workloads_.at(name).declares_hosts && random() % 6 == 0;
    if (!doubles_up) std::rotate(nodes.begin(), nodes.begin() + 1, nodes.end());
    pod["metadata"]["name"] = fmt::format("{}-1-{}", name, i);
    pod["spec"]["nodeName"] = nodes.front();
    objects.push_back(pod);
  }
}

Placement Outage::Observe() const {
  Placement placement;
  for (const PodState& pod : cluster_.Pods()) {
    if (!pod.node.empty()) ++placement[pod.workload][pod.node];
  }
  return placement;
}

std::map<std::string, int> Outage::ByZone(const std::map<std::string, int>& by_node) const {
  std::map<std::string, int> by_zone;
  for (const auto& [node, count] : by_node) by_zone[zone_of_.at(node)] += count;
  return by_zone;
}

Excess Outage::ExcessOf(const Placement& placement) const {
  Excess excess;
  for (const auto& [workload, by_node] : placement) {
    if (!workloads_.at(workload).free_to_spread) continue;
    excess.nodes += AboveEvenShare(by_node, zone_of_.size());
    excess.zones += AboveEvenShare(ByZone(by_node), kOutageZones.size());
  }
  return excess;
}

int Outage::CountGains(Placement start, const std::vector<ObservedMove>& moves) const {
  int gains = 0;
  for (const ObservedMove& move : moves) {
    std::map<std::string, int>& by_node = start[move.workload];
    const auto crowding = [&] {
      const int nodes = PairsSharing(by_node);
      const int zones = PairsSharing(ByZone(by_node));
      return workloads_.at(move.workload).declares_hosts ? std::pair(nodes, zones)
                                                         : std::pair(zones, nodes);
    };
    const std::pair before = crowding();
    --by_node[move.from];
    if (move.to.empty()) continue;
    ++by_node[move.to];
    if (crowding() < before) ++gains;
  }
  return gains;
}

int NetMoves(const Placement& before, const Placement& after) {
  int moves = 0;
  Placement was = before;
  for (const auto& [workload, by_node] : after) {
    for (const auto& [node, count] : by_node) moves += std::max(0, count - was[workload][node]);
  }
  return moves;
}

}  // namespace rebalancer::e2e
