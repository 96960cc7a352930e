#include "laptop/offline.h"

#include <fmt/format.h>

namespace rebalancer::e2e {

std::string Demo() { return SourcePath("examples/outage.json"); }

std::string EditedDemo(const std::function<void(Json& items)>& edit) {
  Json list = Json::parse(ReadFile(Demo()));
  edit(list["items"]);
  return ScratchFile("edited.json", list.dump());
}

std::string DemoPod(const std::string& app) {
  const Json list = Json::parse(ReadFile(Demo()));
  for (const Json& item : list["items"]) {
    if (item["kind"] == "Pod" && Field(item, "/metadata/labels/app") == app)
      return Field(item, "/metadata/namespace") + "/" + Field(item, "/metadata/name");
  }
  throw std::runtime_error("the demo has no " + app);
}

std::string LargeSnapshot() {
  constexpr const char* kNode = R"({{"apiVersion": "v1", "kind": "Node",
    "metadata": {{"name": "n{0}", "labels": {{"kubernetes.io/hostname": "n{0}",
                                             "topology.kubernetes.io/zone": "z{1}"}}}},
    "status": {{"allocatable": {{"cpu": "4", "memory": "8Gi", "pods": "110"}},
               "conditions": [{{"type": "Ready", "status": "True"}}]}}}})";
  constexpr const char* kPod = R"({{"apiVersion": "v1", "kind": "Pod",
    "metadata": {{"namespace": "big", "name": "w{0}-{1}", "uid": "{0}-{1}", "labels": {{"app": "w{0}"}},
      "ownerReferences": [{{"apiVersion": "apps/v1", "kind": "{2}", "name": "w{0}", "uid": "{0}",
                           "controller": true}}]}},
    "spec": {{"nodeName": "n{0}", "schedulerName": "default-scheduler",
             "containers": [{{"name": "main", "resources": {{"requests": {{"cpu": "1"}}}}}}]}},
    "status": {{"phase": "Running", "conditions": [{{"type": "Ready", "status": "True"}}]}}}})";
  constexpr const char* kOwner = R"({{"apiVersion": "apps/v1", "kind": "ReplicaSet",
    "metadata": {{"namespace": "big", "name": "w{0}", "uid": "{0}"}},
    "spec": {{"replicas": 3, "selector": {{"matchLabels": {{"app": "w{0}"}}}}}}}})";
  std::string text;
  for (int workload = 0; workload < 300; workload += 2) text += fmt::format(kOwner, workload);
  for (int node = 0; node < 5000; ++node) text += fmt::format(kNode, node, node % 3);
  for (int pod = 0; pod < 900; ++pod)
    text += fmt::format(kPod, pod / 3, pod % 3, pod / 3 % 2 == 0 ? "ReplicaSet" : "Database");
  return ScratchFile("large.json", text);
}

std::string OutputOf(std::vector<std::string> arguments, const std::string& snapshot) {
  arguments.insert(arguments.end(), {"--snapshot", snapshot});
  const Outcome outcome = Product().Call(arguments);
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  return outcome.out;
}

Json JsonOf(std::vector<std::string> arguments, const std::string& snapshot) {
  arguments.insert(arguments.end(), {"-o", "json"});
  return Json::parse(OutputOf(arguments, snapshot));
}

Outcome Shell(const std::string& script) {
  return Process(
             {.argv = {"bash", "-o", "pipefail", "-c", script},
              .environment = {{"REBALANCER", Product().CommandFor({}).argv[0]}, {"DEMO", Demo()}}})
      .Wait();
}

Json Where(const Json& entries, const std::string& key, const std::string& prefix) {
  Json found = Json::array();
  for (const Json& entry : entries) {
    if (Field(entry, "/" + key).starts_with(prefix)) found.push_back(entry);
  }
  return found;
}

}  // namespace rebalancer::e2e
