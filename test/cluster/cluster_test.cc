#include "rebalancer/cluster/cluster.h"

#include <random>
#include <sstream>

#include <gmock/gmock.h>

#include "support/planning.h"

namespace rebalancer::test {
namespace {

using cluster::Cluster;

std::ostream& operator<<(std::ostream& out, const cluster::Census& census) {
  for (const auto& [node, pods] : census.entries())
    out << node << ':' << pods.live << '/' << pods.terminating << '/' << pods.lasting << ' ';
  return out << "= " << census.Total(cluster::Counting::kPresent) << "; ";
}

// Every count that the model keeps, by node and as each pod sees it.
std::map<std::string, std::string> CountsOf(const Cluster& cluster) {
  std::map<std::string, std::string> counts;
  for (cluster::NodeId node = 0; node < cluster.nodes().size(); ++node) {
    const cluster::NodeLoad& load = cluster.load(node);
    counts[cluster.nodes().NameOf(node)] = testing::PrintToString(
        std::tuple(load.requested.cpu, load.requested.memory, load.scored.cpu, load.pods.size()));
  }
  for (const cluster::Workload& workload : cluster.workloads()) {
    for (const cluster::Pod* pod : workload.pods) {
      std::ostringstream out;
      out << workload.id.text() << ' ' << pod->node << ' ' << static_cast<int>(pod->presence)
          << pod->ready << cluster.waiting_pods().contains(pod)
          << cluster.exclusive_users().contains(pod) << ' ' << workload.census;
      for (const cluster::AffinityRule* rule : pod->rules->affinity)
        out << rule->carriers << rule->targets->census;
      for (const cluster::SpreadRule* rule : pod->rules->spread)
        out << rule->live_carriers << ' ' << rule->counted->census;
      for (const cluster::Budget* budget : cluster.BudgetsOf(*pod))
        out << budget->healthy << " of " << budget->pods;
      counts[pod->record->name] = out.str();
    }
  }
  return counts;
}

cluster::StoreChange ChangeAPod(std::mt19937& engine, World& world, cluster::Store& store) {
  api::Pod pod = world.pods[engine() % world.pods.size()];
  switch (engine() % 8) {
    case 0:
      return store.Erase(pod);
    case 1:
      pod.metadata.deletion_timestamp = kNow;
      break;
    case 2:
      pod.status.phase = api::PodPhase::kSucceeded;
      break;
    case 3:
      pod.spec.node_name = "";
      break;
    case 4:
      pod.metadata.labels = {{"app", "app0"}, {"edit", std::to_string(engine() % 3)}};
      break;
    case 5:
      pod.metadata.owner_references.clear();
      break;
    default:
      pod.metadata.name += "-new";
      pod.spec.node_name = world.nodes[engine() % world.nodes.size()].metadata.name;
  }
  return store.Put(pod);
}

TEST(ClusterModel, FollowingChangesEqualsARebuild) {
  for (unsigned seed = 1; seed <= 100; ++seed) {
    World world = RandomPlanning(seed);
    const auto store = world.Stored();
    Cluster followed(*store);
    std::mt19937 engine(seed);
    for (int step = 0; step < 40; ++step) followed.Follow(ChangeAPod(engine, world, *store));
    ASSERT_EQ(CountsOf(followed), CountsOf(Cluster(*store))) << "seed " << seed;
  }
}

TEST(ClusterModel, ATrialPutsEverythingBack) {
  for (unsigned seed = 1; seed <= 30; ++seed) {
    const auto store = RandomPlanning(seed).Stored();
    Cluster cluster(*store);
    const auto before = CountsOf(cluster);
    {
      cluster::Trial trial(cluster);
      for (const auto& record : store->tables().pods) {
        const cluster::Pod& pod = *cluster.FindPod(*record);
        trial.SetPresence(pod, cluster::Presence::kGone);
        trial.SetState(pod, {0, cluster::Presence::kTerminating, false, true, pod.identity});
      }
      ASSERT_NE(CountsOf(cluster), before);
    }
    ASSERT_EQ(CountsOf(cluster), before) << "seed " << seed;
  }
}

class Storage : public testing::Test, public World {
 protected:
  Storage() {
    AddNodes(2);
    Place(App("web"), {1, 1});
  }
};

TEST_F(Storage, ReplicasShareOneSpec) {
  const auto store = Stored();
  EXPECT_EQ(store->FindPod("default", "web-0")->spec, store->FindPod("default", "web-1")->spec);
  EXPECT_EQ(store->FindPod("other", "web-0"), nullptr);
}

TEST_F(Storage, AWriteThatChangesNothingWeReadIsIgnored) {
  const auto store = Stored();
  const uint64_t revision = store->revision();
  nodes[0].metadata.resource_version = pods[0].metadata.resource_version = "2";
  EXPECT_FALSE(store->Put(nodes[0]).needs_rebuild);
  EXPECT_EQ(store->Put(pods[0]).new_pod, nullptr);
  EXPECT_EQ(store->revision(), revision);
}

TEST_F(Storage, OnlyChangesToIndexesNeedARebuild) {
  AddBudget("web");
  const auto store = Stored();
  last<api::ReplicaSet>().replicas = 5;
  EXPECT_FALSE(store->Put(last<api::ReplicaSet>()).needs_rebuild);
  last<api::PodDisruptionBudget>().disruptions_allowed = 1;
  EXPECT_FALSE(store->Put(last<api::PodDisruptionBudget>()).needs_rebuild);
  last<api::PodDisruptionBudget>().selector = SelectorOf("api");
  EXPECT_TRUE(store->Put(last<api::PodDisruptionBudget>()).needs_rebuild);
  nodes[0].unschedulable = true;
  EXPECT_TRUE(store->Put(nodes[0]).needs_rebuild);
  EXPECT_TRUE(store->Erase(last<api::ReplicaSet>()).needs_rebuild);
}

TEST_F(Storage, AnOwnerScaledUpFromZeroHasItsSelector) {
  api::ReplicaSet set = last<api::ReplicaSet>();
  last<api::ReplicaSet>().replicas = 0;
  const auto store = Stored();
  const Cluster cluster(*store);
  ASSERT_FALSE(store->Put(set).needs_rebuild);
  const auto& selector = cluster.workloads()[0].controller->selector;
  ASSERT_NE(selector, nullptr);
  EXPECT_EQ(*selector, set.selector);
}

TEST_F(Storage, PodsThatStartedAlikeKeepTheirOwnTimes) {
  for (const int i : {0, 1}) {
    pods[i].metadata.creation_timestamp = kNow - i * 1h;
    pods[i].status = RunningSince(kNow - i * 1h + 7s);
  }
  const auto store = Stored();
  EXPECT_EQ(store->FindPod("default", "web-0")->ReadySince(), kNow + 7s);
  EXPECT_EQ(store->FindPod("default", "web-1")->ReadySince(), kNow - 1h + 7s);
}

TEST_F(Storage, ATermThatNamesANodeMatchesItAlone) {
  using enum api::SelectorOperator;
  const auto store = Stored();
  const Cluster cluster(*store);
  const auto matching = [&](const api::NodeSelectorTerm& term) {
    Strings names;
    cluster.nodes().Matching(term).ForEach(
        [&](cluster::NodeId node) { names.push_back(cluster.nodes().NameOf(node)); });
    return names;
  };
  const api::Requirement second = {"metadata.name", kIn, {"n2"}};
  EXPECT_EQ(matching({.match_fields = {second}}), Strings{"n2"});
  EXPECT_EQ(matching({.match_fields = {{"metadata.name", kNotIn, {"n2"}}}}), Strings{"n1"});
  EXPECT_EQ(matching({.match_fields = {{"metadata.name", kIn, {"gone"}}}}), Strings{});
  EXPECT_EQ(matching({{{kZone, kIn, {"b"}}}, {second}}), Strings{});
}

TEST_F(Storage, AnOwnerMadeAgainDoesNotInheritTheOldPods) {
  pods[1].metadata.owner_references[0].uid = "earlier";
  const auto store = Stored();
  const Cluster cluster(*store);
  ASSERT_EQ(cluster.workloads().size(), 2);
  EXPECT_NE(cluster.workloads()[0].controller, nullptr);
  EXPECT_EQ(cluster.workloads()[1].controller, nullptr);
}

TEST(PodRequests, CountSidecarsInitContainersThePodLevelAndOverhead) {
  const auto cpu = [](const char* amount) { return api::ResourceList{{"cpu", Amount(amount)}}; };
  api::PodSpec spec = {
      .containers = {{.name = "main", .resources = {cpu("100m")}}},
      .init_containers = {{.name = "sidecar",
                           .resources = {cpu("50m")},
                           .restart_policy = api::ContainerRestartPolicy::kAlways}}};
  const auto demand = [&] { return cluster::ResourcesOf(spec, {}).demand.requests.cpu; };
  EXPECT_EQ(demand(), 150);
  spec.init_containers.push_back({.name = "setup", .resources = {cpu("300m")}});
  EXPECT_EQ(demand(), 350);
  spec.overhead = cpu("10m");
  EXPECT_EQ(demand(), 360);
  spec.resources.requests = cpu("1");
  EXPECT_EQ(demand(), 1010);
  EXPECT_EQ(cluster::ResourcesOf(spec, {}).demand.scored.cpu, 360);
}

TEST(PodRequests, APodBeingShrunkStillTakesItsOldSize) {
  const api::ResourceList old = {{"cpu", Amount("2")}};
  const cluster::PodResources resources = cluster::ResourcesOf(
      App("web").pod.spec, {.container_statuses = {{.name = "main", .resources = {{old}}}}});
  EXPECT_EQ(resources.demand.requests.cpu, 100);
  EXPECT_EQ(resources.footprint.requests.cpu, 2000);
}

}  // namespace
}  // namespace rebalancer::test
