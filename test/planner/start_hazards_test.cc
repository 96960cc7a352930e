// Replacements that the scheduler would place, but that would not start there.
#include "planner/crowded.h"
#include "rebalancer/api/annotations.h"

namespace rebalancer::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Starting : public Crowded {
 protected:
  void SetPlatforms(const std::string& key, const std::string& first, const std::string& second) {
    Label("n1", key, first);
    Label("n2", key, second);
  }

  std::string FateWhenStartedFirst() {
    settings.start_first = true;
    std::string fate = Fate("web");
    settings.start_first = false;
    return fate;
  }
};

TEST_F(Starting, AReadWriteOnceDiskStaysWithItsOtherUser) {
  EXPECT_EQ(FateOf(App("web").Mount(AddClaim("many", api::AccessMode::kReadWriteMany))), "Moves");
  EXPECT_EQ(FateOf(App("web").Mount(AddClaim("once", api::AccessMode::kReadWriteOnce))),
            "WouldNotStart");
  last<api::PersistentVolume>().csi.reset();
  EXPECT_EQ(Fate("web"), "WouldNotStart");
  last<api::PersistentVolume>().nfs.emplace();
  EXPECT_EQ(Fate("web"), "Moves");
}

TEST_F(Starting, AnyOtherPodThatUsesTheDiskCounts) {
  const api::Volume disk = AddClaim("once", api::AccessMode::kReadWriteOnce);
  Enable("RemovePodsViolatingNodeTaints");
  protections().min_replicas = 1;
  Taint("n1", "maintenance");
  Place(web_.Mount(disk), {1, 0});
  EXPECT_EQ(Fate("web"), "Moves");
  Place(App("backup", "Pod").Mount(disk), {1, 0});
  EXPECT_EQ(Fate("web"), "WouldNotStart");
  pod("backup-0").status.phase = api::PodPhase::kSucceeded;
  EXPECT_EQ(Fate("web"), "Moves");

  // Through another claim to the same disk.
  Place(App("twin", "Pod").Mount(AddClaim("other", api::AccessMode::kReadWriteOnce)), {1, 0});
  EXPECT_EQ(Fate("web"), "Moves");
  last<api::PersistentVolume>().csi->volume_handle = "once";
  EXPECT_EQ(Fate("web"), "WouldNotStart");
}

TEST_F(Starting, DataInAFolderOfTheNodeDoesNotFollow) {
  web_.Mount(AddClaim("data", api::AccessMode::kReadWriteMany));
  last<api::PersistentVolume>() = {.metadata = {.name = "data"}, .host_path = api::Present()};
  protections().local_storage = false;
  EXPECT_EQ(FateOf(web_), "Protected");
  last<api::PersistentVolume>() = {
      .metadata = {.name = "data"},
      .required_node_affinity = {{{{{{kZone, api::SelectorOperator::kIn, {"a"}}}}}}},
      .local = api::Present()};
  EXPECT_EQ(Fate("web"), "Protected");
  EXPECT_EQ(FateOf(web_.Annotate(api::annotation::kEvict, "true")), "Moves");
}

TEST_F(Starting, AVolumeNeedsItsDriverAndMustNotBeOnItsWayOut) {
  Place(web_.Mount(AddClaim("data", api::AccessMode::kReadWriteMany)), {2, 0});
  others.emplace_back(api::CsiNode{{.name = "n1"}, {{"disk.example.com"}, {"keys.example.com"}}});
  EXPECT_EQ(Fate("web"), "WouldNotStart");
  others.emplace_back(api::CsiNode{{.name = "n2"}, {{"disk.example.com"}}});
  EXPECT_EQ(Fate("web"), "Moves");
  EXPECT_EQ(FateOf(App("web").Mount({.name = "keys", .csi_driver = "keys.example.com"})),
            "WouldNotStart");
  last<api::PersistentVolume>().metadata.deletion_timestamp = kNow;
  EXPECT_EQ(FateOf(web_), "WouldNotStart");
}

TEST_F(Starting, AnotherPlatformMustBeAskedForOrSeenToWork) {
  for (const auto& [key, first, second] : {std::tuple("kubernetes.io/os", "linux", "windows"),
                                           {"kubernetes.io/arch", "amd64", "arm64"}}) {
    SetPlatforms(key, first, second);
    node("n2").images = {{{"docker.io/library/app:1"}}};
    EXPECT_EQ(FateOf(web_), "WouldNotStart");
    EXPECT_THAT(Detail(), HasSubstr(std::string("n2, which is ") + second));
    EXPECT_EQ(FateWhenStartedFirst(), "Moves");

    Place(App("canary"), {0, 1});
    pod("canary-0").spec.containers[0].image = "docker.io/library/app:1";
    EXPECT_EQ(Fate("web"), "Moves");
    MakeUnready("canary-0");
    EXPECT_EQ(Fate("web"), "WouldNotStart");

    App both = App("web").Nodes(0, key, first);
    both.pod.spec.affinity.node_affinity.required->terms[0]
        .match_expressions[0]
        .values.emplace_back(second);
    EXPECT_EQ(FateOf(both), "Moves");
    SetPlatforms(key, first, first);
  }
}

TEST_F(Starting, EveryImageMustBeSeenAndTheKubeletRefusesAnotherOs) {
  SetPlatforms("kubernetes.io/os", "linux", "windows");
  web_.pod.spec.init_containers = {{.name = "proxy", .image = "proxy:1"}};
  Place(web_, {2, 0});
  Place(App("canary"), {0, 1});
  EXPECT_EQ(Fate("web"), "WouldNotStart");
  web_.pod.spec.os = "linux";
  EXPECT_EQ(FateOf(web_), "WouldNotStart");
  EXPECT_EQ(FateWhenStartedFirst(), "WouldNotStart");
}

TEST_F(Starting, EvenAnUnlikelyLandingOnAHazardHolds) {
  AddNodes(30);
  for (const api::Node& one : nodes) Label(one.metadata.name, "kubernetes.io/arch", "amd64");
  Label("n7", "kubernetes.io/arch", "arm64");
  EXPECT_EQ(FateOf(web_), "WouldNotStart");
  Occupy("n7", "6");
  pods.back().spec.containers[0].image = "other:1";
  EXPECT_EQ(Fate("web"), "Moves");
}

TEST_F(Starting, AnImageThatIsNeverPulledMustBeThere) {
  web_.pod.spec.containers[0].pull_policy = api::PullPolicy::kNever;
  EXPECT_EQ(FateOf(web_), "WouldNotStart");
  node("n2").images = {{{"docker.io/library/app:1"}}};
  EXPECT_EQ(Fate("web"), "Moves");
}

TEST_F(Starting, AnImageThatAnotherPodCannotPullMustBeThere) {
  Place(web_, {2, 0});
  Place(App("stuck", "Pod"), {0, 1});
  MakeUnready("stuck-0");
  pod("stuck-0").status.container_statuses[0].waiting = {"ImagePullBackOff"};
  EXPECT_EQ(Fate("web"), "WouldNotStart");
  EXPECT_THAT(Detail(), HasSubstr("default/stuck-0"));
  node("n2").images = {{{"app:1"}}};
  EXPECT_EQ(Fate("web"), "Moves");
  for (api::Pod& pod : pods) pod.spec.containers[0].pull_policy = api::PullPolicy::kAlways;
  EXPECT_EQ(Fate("web"), "WouldNotStart");
  pod("stuck-0").spec.containers[0].image = "app:2";
  EXPECT_EQ(Fate("web"), "Moves");
}

TEST_F(Starting, ANodeThatReportsAFaultTakesNoPod) {
  using enum api::ConditionStatus;
  Place(web_, {2, 0});
  const auto fate = [&](const std::string& type, api::ConditionStatus status) {
    node("n2").conditions.resize(1);
    node("n2").conditions.push_back({type, status});
    return Fate("web");
  };
  for (const char* type :
       {"KernelDeadlock", "ReadonlyFilesystem", "FrequentContainerdRestart", "DiskPressure",
        "NetworkUnavailable", "ContainerRuntimeUnhealthy", "GpuFellOffTheBus"}) {
    EXPECT_EQ(fate(type, kTrue), "UnsettledNode") << type;
    EXPECT_EQ(fate(type, kFalse), "Moves") << type;
  }
  EXPECT_EQ(fate("KernelReady", kFalse), "UnsettledNode");
  for (const char* type : {"KernelReady", "EtcdIsVoter", "SysctlChanged"})
    EXPECT_EQ(fate(type, kTrue), "Moves") << type;

  // An unknown one is harmless if the pod runs under it now. A known fault is not.
  node("n1").conditions.push_back({"Inventoried", kTrue});
  node("n1").conditions.push_back({"KernelDeadlock", kTrue});
  EXPECT_EQ(fate("Inventoried", kTrue), "Moves");
  EXPECT_EQ(fate("KernelDeadlock", kTrue), "UnsettledNode");
}

TEST_F(Starting, OnlyNodesThatDeclareAFeatureCanTakeAPodThatNeedsIt) {
  AddNodes(1);
  web_.pod.spec.containers[0].restart_rules = {{"RestartAllContainers"}};
  EXPECT_EQ(FateOf(web_), "Moves");
  node("n1").declared_features = {"RestartAllContainersOnContainerExits"};
  EXPECT_EQ(Fate("web"), "WouldComeBack");
  node("n3").declared_features = node("n1").declared_features;
  EXPECT_THAT(Moves(), ElementsAre("web-0 to n3"));
}

TEST_F(Starting, TheRuntimeMustHaveWhatThePodAsksFor) {
  others.emplace_back(api::RuntimeClass{{.name = "sandbox"}, "runsc"});
  web_.pod.spec.runtime_class_name = "sandbox";
  EXPECT_EQ(FateOf(web_), "Moves");
  node("n2").runtime_handlers = {{"runc"}};
  EXPECT_EQ(Fate("web"), "WouldNotStart");
  node("n2").runtime_handlers.push_back({"runsc"});
  EXPECT_EQ(Fate("web"), "Moves");
  web_.pod.spec.host_users = false;
  EXPECT_EQ(FateOf(web_), "WouldNotStart");
  node("n2").runtime_handlers.back().user_namespaces = true;
  EXPECT_EQ(Fate("web"), "Moves");

  web_.pod.spec.security = {.sysctls = {{"net.ipv4.tcp_syncookies"}}};
  EXPECT_EQ(FateOf(web_), "Moves");
  web_.pod.spec.security->sysctls.push_back({"net.core.somaxconn"});
  EXPECT_EQ(FateOf(web_), "WouldNotStart");
  web_.name = "other";
  Place(web_, {0, 1});
  EXPECT_EQ(Fate("web"), "Moves");
}

}  // namespace
}  // namespace rebalancer::test
