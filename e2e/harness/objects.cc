#include "harness/objects.h"

#include "harness/wait.h"

namespace rebalancer::e2e {
namespace {

Json Budget(const std::string& workload, const char* bound, const Json& amount) {
  return Object("policy/v1", "PodDisruptionBudget", workload,
                {{"spec", {{"selector", SelectorOf(workload)}, {bound, amount}}}});
}

}  // namespace

Node::Node(const std::string& name) : object_(Object("v1", "Node", name)) {
  Label(kHostKey, name).Zone("a").ReadySince(Now() - 24h);
  Allocatable("cpu", "8").Allocatable("memory", "32Gi").Allocatable("pods", "110");
}

Node& Node::Label(const std::string& key, const std::string& value) {
  object_["metadata"]["labels"][key] = value;
  return *this;
}

Node& Node::Allocatable(const std::string& resource, const std::string& quantity) {
  object_["status"]["allocatable"][resource] = quantity;
  object_["status"]["capacity"][resource] = quantity;
  return *this;
}

Node& Node::Taint(const std::string& key, const std::string& effect, const std::string& value) {
  object_["spec"]["taints"].push_back({{"key", key}, {"effect", effect}, {"value", value}});
  return *this;
}

Node& Node::Cordoned() {
  object_["spec"]["unschedulable"] = true;
  return Taint("node.kubernetes.io/unschedulable");
}

Node& Node::NotReady() {
  object_["status"]["conditions"][0]["status"] = "False";
  return Taint("node.kubernetes.io/not-ready");
}

Node& Node::ReadySince(Time time) {
  object_["status"]["conditions"][0] = {
      {"type", "Ready"}, {"status", "True"}, {"lastTransitionTime", FormatTime(time)}};
  return *this;
}

Node& Node::Merge(const Json& patch) {
  object_.merge_patch(patch);
  return *this;
}

Json Object(const std::string& api_version, const std::string& kind, const std::string& name,
            const Json& fields) {
  Json object = {{"apiVersion", api_version}, {"kind", kind}, {"metadata", {{"name", name}}}};
  object.merge_patch(fields);
  return object;
}

Json SelectorOf(const std::string& workload) { return {{"matchLabels", {{"app", workload}}}}; }

Json Service(const std::string& workload) {
  return Object("v1", "Service", workload,
                {{"spec", {{"selector", {{"app", workload}}}, {"clusterIP", "None"}}}});
}

Json MaxUnavailable(const std::string& workload, const Json& amount) {
  return Budget(workload, "maxUnavailable", amount);
}

Json MinAvailable(const std::string& workload, const Json& amount) {
  return Budget(workload, "minAvailable", amount);
}

Json Claim(const std::string& name) {
  Json claim = Object("v1", "PersistentVolumeClaim", name, R"({"spec": {
      "accessModes": ["ReadWriteOnce"], "storageClassName": "",
      "resources": {"requests": {"storage": "1Gi"}}}})"_json);
  claim["spec"]["volumeName"] = name;
  return claim;
}

Json ZonalVolume(const std::string& claim, const std::string& zone) {
  Json volume = Object("v1", "PersistentVolume", claim, R"({"spec": {
      "accessModes": ["ReadWriteOnce"], "capacity": {"storage": "1Gi"}}})"_json);
  Json& spec = volume["spec"];
  spec["csi"] = {{"driver", "disk.example.com"}, {"volumeHandle", claim}};
  spec["claimRef"] = {{"namespace", "default"}, {"name", claim}};
  spec["nodeAffinity"]["required"]["nodeSelectorTerms"][0]["matchExpressions"][0] = {
      {"key", kZoneKey}, {"operator", "In"}, {"values", Json::array({zone})}};
  return volume;
}

Json PriorityClass(const std::string& name, int value) {
  return Object("scheduling.k8s.io/v1", "PriorityClass", name, {{"value", value}});
}

}  // namespace rebalancer::e2e
