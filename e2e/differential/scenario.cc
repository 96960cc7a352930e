#include "scenario.h"

#include <fmt/format.h>

#include "harness/objects.h"

namespace rebalancer::e2e {
namespace {

constexpr const char* kDiskDriver = "disk.example.com";
constexpr const char* kLegacyZone = "failure-domain.beta.kubernetes.io/zone";

Json InNamespace(Json object, const std::string& name_space) {
  object["metadata"]["namespace"] = name_space;
  return object;
}

Json RandomNode(Dice& dice, const std::string& name) {
  Node node(name);
  node.Zone(dice.Among(kZones));
  node.Allocatable("cpu", dice.OneOf({"2", "3900m", "8", "16"}));
  node.Allocatable("memory", dice.OneOf({"4Gi", "7500Mi", "16Gi", "64G"}));
  node.Allocatable("ephemeral-storage", dice.OneOf({"5Gi", "20Gi"}));
  if (dice.Percent(20)) node.Allocatable("pods", dice.OneOf({"2", "4"}));
  if (dice.Percent(60)) node.Allocatable(kWidget, dice.OneOf({"2", "8"}));
  if (dice.Percent(85)) node.Label(kRackKey, fmt::format("r{}", dice.Between(1, 4)));
  if (dice.Percent(50)) node.Label("disk", "ssd");
  if (dice.Percent(85)) node.Label("generation", dice.OneOf({"1", "3", "9", "10", "new"}));
  if (dice.Percent(10)) node.Label(kLegacyZone, dice.Among(kZones));
  for (const char* key : kTaintKeys) {
    if (!dice.Percent(18)) continue;
    const char* effect =
        dice.OneOf({"NoSchedule", "NoExecute", "PreferNoSchedule", "PreferNoSchedule"});
    node.Taint(key, effect, dice.OneOf({"x", "y"}));
  }
  if (dice.Percent(4)) node.Cordoned();
  Json object = node.json();
  if (dice.Percent(4)) object["spec"]["unschedulable"] = true;
  if (dice.Percent(12)) object["metadata"]["labels"].erase(kZoneKey);
  if (dice.Percent(3)) object["metadata"]["labels"].erase(kHostKey);
  for (const auto& [image, mebibytes] : {std::pair("example.com/big:1", 2500),
                                         {"example.com/small:2", 90},
                                         {"plain:latest", 700},
                                         {"example.com:5000/ported:latest", 400}}) {
    if (!dice.Percent(40)) continue;
    object["status"]["images"].push_back(
        {{"names", Json::array({image})}, {"sizeBytes", int64_t{mebibytes} << 20}});
  }
  return object;
}

Json RandomCsiNode(Dice& dice, const std::string& name) {
  Json node = Object("storage.k8s.io/v1", "CSINode", name);
  // As kubelets write it.
  node["metadata"]["annotations"]["storage.alpha.kubernetes.io/migrated-plugins"] =
      "kubernetes.io/aws-ebs,kubernetes.io/gce-pd";
  for (const char* name_of_driver : {kDiskDriver, "ebs.csi.aws.com"}) {
    Json driver = {{"name", name_of_driver}, {"nodeID", name}};
    if (dice.Percent(80)) driver["allocatable"]["count"] = dice.OneOf({1, 1, 2});
    node["spec"]["drivers"].push_back(driver);
  }
  return node;
}

Json RandomInlineDisk(Dice& dice) {
  const bool read_only = dice.Percent(30);
  Json volume = dice.OneOf<Json>({
      {{"awsElasticBlockStore", {{"volumeID", dice.OneOf({"vol-1", "vol-2"})}}}},
      {{"gcePersistentDisk", {{"pdName", "disk"}}}},
      {{"iscsi", {{"targetPortal", "192.0.2.1"}, {"iqn", "iqn.2001-04.com.example:x"}}}},
      {{"rbd", {{"image", "disk"}, {"monitors", Json::array({dice.OneOf({"m1", "m2"})})}}}},
  });
  volume.front()["readOnly"] = read_only;
  volume["name"] = "inline";
  return volume;
}

class ScenarioBuilder {
 public:
  ScenarioBuilder(Draw draw, std::string tag) : draw_(std::move(draw)), tag_(std::move(tag)) {}

  Scenario Build() {
    const int nodes = dice_.Percent(8) ? dice_.Between(40, 100) : dice_.Between(5, 18);
    for (int i = 0; i < nodes; ++i) {
      const std::string& name = draw_.nodes.emplace_back(fmt::format("{}-n{}", tag_, i));
      Provide(RandomNode(dice_, name));
      if (dice_.Percent(85)) Provide(RandomCsiNode(dice_, name));
    }
    for (int i = 0; i < 3; ++i) AddService(fmt::format("{}-s{}", tag_, i));
    for (int i = 0; i < 2; ++i) AddAttachment(fmt::format("{}-a{}", tag_, i));
    for (int i = 0; i < 16; ++i) AddWorkload(fmt::format("{}-w{}", tag_, i));
    return std::move(scenario_);
  }

 private:
  void Provide(Json object) { scenario_.infrastructure.push_back(std::move(object)); }
  const char* RandomNamespace() { return dice_.Percent(60) ? "red" : dice_.Among(kNamespaces); }

  void AddService(const std::string& name) {
    Json service = InNamespace(Service(name), RandomNamespace());
    service["spec"]["selector"] = dice_.OneOf<Json>({{{"app", dice_.Among(kApps)}},
                                                     {{"tier", "gold"}},
                                                     {{"apps.kubernetes.io/pod-index", "0"}}});
    Provide(service);
  }

  // A volume that is still attached, though no pod uses it.
  void AddAttachment(const std::string& name) {
    Provide(ZonalVolume(name, "a"));
    Provide(Object("storage.k8s.io/v1", "VolumeAttachment", name,
                   {{"spec",
                     {{"attacher", kDiskDriver},
                      {"nodeName", dice_.Among(draw_.nodes)},
                      {"source", {{"persistentVolumeName", name}}}}}}));
  }

  void AddClaim(const std::string& name, const std::string& name_space, const char* access) {
    Json volume = ZonalVolume(name, dice_.Among(kZones));
    Json claim = InNamespace(Claim(name), name_space);
    volume["spec"]["claimRef"]["namespace"] = name_space;
    volume["spec"]["accessModes"][0] = claim["spec"]["accessModes"][0] = access;
    if (dice_.Percent(65)) {
      volume["spec"].erase("nodeAffinity");
      const char* key = dice_.OneOf({kZoneKey, kLegacyZone});
      if (dice_.Percent(50)) volume["metadata"]["labels"][key] = dice_.OneOf({"a", "b__c", "a__c"});
    }
    Provide(volume);
    Provide(claim);
  }

  void AddWorkload(const std::string& name) {
    std::string kind = dice_.OneOf({"Deployment", "ReplicaSet", "ReplicaSet", "ReplicaSet",
                                    "ReplicaSet", "StatefulSet", "StatefulSet", "StatefulSet",
                                    "ReplicationController", "Job", "Pod", "DaemonSet"});
    if (kind == "DaemonSet" && draw_.nodes.size() > 8) kind = "Deployment";
    const std::string name_space = RandomNamespace();
    int replicas = kind == "Pod" ? 1 : dice_.Between(1, 4);

    Json pod = {{"spec", RandomPodSpec(draw_, kind == "DaemonSet")}};
    pod["metadata"]["labels"] = {
        {"owner", name}, {"app", dice_.Among(kApps)}, {"revision", dice_.OneOf({"1", "2"})}};
    if (dice_.Percent(40)) pod["metadata"]["labels"]["tier"] = "gold";
    if (kind == "Job") pod["spec"]["restartPolicy"] = "Never";
    if (dice_.Percent(10)) pod["spec"]["volumes"].push_back(RandomInlineDisk(dice_));

    Json spec = Json::object();
    if (kind == "StatefulSet" && dice_.Percent(60)) {
      for (int i = 0; i < replicas; ++i)
        AddClaim(fmt::format("data-{}-{}", name, i), name_space, "ReadWriteOnce");
      spec["volumeClaimTemplates"][0] = Claim("data");
    } else if (kind != "DaemonSet" && dice_.Percent(25)) {
      const bool sole_user = dice_.Percent(65);
      if (sole_user) replicas = 1;
      AddClaim(name, name_space, sole_user ? "ReadWriteOncePod" : "ReadWriteOnce");
      pod["spec"]["volumes"].push_back(
          {{"name", "data"}, {"persistentVolumeClaim", {{"claimName", name}}}});
    }
    scenario_.pods += kind == "DaemonSet" ? static_cast<int>(draw_.nodes.size()) : replicas;
    scenario_.workloads.push_back(InNamespace(Owner(kind, name, replicas, pod, spec), name_space));
  }

  static Json Owner(const std::string& kind, const std::string& name, int replicas, const Json& pod,
                    Json spec) {
    if (kind == "Pod") return Object("v1", kind, name, pod);
    spec["template"] = pod;
    if (kind == "Job") {
      spec["parallelism"] = replicas;
      return Object("batch/v1", kind, name, {{"spec", spec}});
    }
    if (kind != "DaemonSet") spec["replicas"] = replicas;
    if (kind == "ReplicationController") return Object("v1", kind, name, {{"spec", spec}});
    spec["selector"]["matchLabels"]["owner"] = name;
    if (kind == "StatefulSet")
      spec.update({{"serviceName", name}, {"podManagementPolicy", "Parallel"}});
    return Object("apps/v1", kind, name, {{"spec", spec}});
  }

  Draw draw_;
  Dice& dice_ = draw_.dice;
  std::string tag_;
  Scenario scenario_;
};

}  // namespace

std::vector<Json> CommonObjects() {
  return {
      Object("v1", "Namespace", "red", {{"metadata", {{"labels", {{"team", "front"}}}}}}),
      Object("v1", "Namespace", "green", {{"metadata", {{"labels", {{"team", "back"}}}}}}),
      Object("v1", "Namespace", "blue"),
      Object("node.k8s.io/v1", "RuntimeClass", kOverheadClass,
             {{"handler", kOverheadClass},
              {"overhead", {{"podFixed", {{"cpu", "250m"}, {"memory", "120Mi"}}}}}}),
  };
}

Scenario RandomScenario(Draw draw, const std::string& tag) {
  return ScenarioBuilder(std::move(draw), tag).Build();
}

}  // namespace rebalancer::e2e
