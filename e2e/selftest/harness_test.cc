// The other suites are only as good as the harness's records, so these check them against
// evictions that are made by hand.
#include <csignal>

#include "harness/files.h"
#include "harness/fixture.h"

namespace rebalancer::e2e {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Api ClientFor(const Access& access) {
  return {{.url = *kube::ParseUrl(access.server),
           .tls = {.ca_pem = ReadFile(access.authority),
                   .certificate_pem = ReadFile(access.client.certificate),
                   .key_pem = ReadFile(access.client.key)}},
          access.token};
}

class Harness : public ClusterTest {
 protected:
  int Evict(const PodState& pod, const Json& options = Json::object()) {
    return ClientFor(cluster().TokenAccess())
        .Try(kube::Method::kPost, pod.path() + "/eviction",
             Object("policy/v1", "Eviction", pod.name, {{"deleteOptions", options}}));
  }
};

TEST(ChildProcess, GivesItsOutputAndExitCode) {
  const Outcome outcome = Process({.argv = {"sh", "-c", "echo $A; echo err >&2; exit 3"},
                                   .environment = {{"A", "out"}}})
                              .Wait();
  EXPECT_EQ(outcome.exit_code, 3);
  EXPECT_EQ(outcome.out, "out\n");
  EXPECT_EQ(outcome.err, "err\n");
}

TEST(ChildProcess, IsKilledWhenItHangsAndCanBeRestarted) {
  Process sleeper({.argv = {"sleep", "600"}});
  EXPECT_THROW(sleeper.Wait(10ms), std::runtime_error);
  EXPECT_FALSE(sleeper.running());
  sleeper.Restart();
  EXPECT_EQ(sleeper.Stop().exit_code, 128 + SIGTERM);
}

TEST_F(Harness, RecordsAnEvictionAndItsLanding) {
  cluster().AddNodes(2);
  cluster().Place(Deployment("web").RequireApartFrom("web"), {2, 0});
  const PodState victim = cluster().Pods("web")[0];

  EXPECT_EQ(Evict(victim, {{"dryRun", {"All"}}}), 201);
  EXPECT_EQ(Evict(victim), 201);
  cluster().Settle();

  EXPECT_THAT(cluster().audit().Evicted(), ElementsAre(victim.id()));
  EXPECT_EQ(cluster().PerNode("web"), (Counts{1, 1}));
  const PodHistory history = cluster().kubelet().History();
  EXPECT_THAT(history.Moves(), ElementsAre(testing::FieldsAre("web", victim.id(), "n1", "n2")));
  EXPECT_EQ(history.FewestReady("web"), 1);
  EXPECT_EQ(history.MostInFlight(), 1);
}

TEST_F(Harness, SeesTwoMovesInFlight) {
  cluster().AddNodes(2);
  cluster().Place(StatefulSet("db"), {3, 0});
  cluster().kubelet().SetTiming("db", {.ready_after = kNever});
  const std::vector<PodState> pods = cluster().Pods("db");

  Evict(pods[0]);
  Evict(pods[1]);
  cluster().Settle();

  EXPECT_EQ(cluster().kubelet().History().FewestReady("db"), 1);
  EXPECT_EQ(cluster().kubelet().History().MostInFlight("db"), 2);
}

TEST_F(Harness, SeesAPreemption) {
  cluster().AddNodes(1);
  cluster().Add(PriorityClass("high", 1000));
  cluster().Place(Deployment("web").Requests("1").Spec({{"priorityClassName", "high"}}), {1});
  cluster().Occupy("n1", "7");
  cluster().kubelet().SetTiming("web", {.gone_after = kNever});

  Evict(cluster().Pods("web")[0]);
  cluster().Settle();

  EXPECT_THAT(cluster().kubelet().History().Preempted(), ElementsAre("default/resident-n1"));
}

TEST_F(Harness, DoesNotCountARefusedEviction) {
  cluster().AddNodes(1);
  cluster().Add(MinAvailable("web", "100%"));
  cluster().Place(Deployment("web"), {2});

  EXPECT_EQ(Evict(cluster().Pods("web")[0]), 429);

  EXPECT_EQ(cluster().audit().Writes().size(), 1);
  EXPECT_EQ(cluster().Evictions(), 0);
}

TEST_F(Harness, WipesWhatATestLeft) {
  cluster().AddNodes(1);
  cluster().Add(Object("v1", "Namespace", "shop"));
  cluster().Place(Job("batch").In("shop"), {2});
  Evict(cluster().Pods("batch")[0]);

  cluster().Wipe();

  EXPECT_THAT(cluster().kubelet().Pods(), IsEmpty());
  EXPECT_THAT(cluster().kubelet().History().changes, IsEmpty());
  EXPECT_TRUE(cluster().api().List("/api/v1/nodes").empty());
  EXPECT_EQ(cluster().Evictions(), 0);
  cluster().Add(Object("v1", "Namespace", "shop"));
}

TEST_F(Harness, GivesEachIdentityItsOwnRights) {
  Api reader = ClientFor(cluster().AccessWithRules(
      "reader", R"([{"apiGroups": [""], "resources": ["pods"], "verbs": ["list"]}])"_json));
  EXPECT_EQ(reader.Try(kube::Method::kGet, "/api/v1/pods"), 200);
  EXPECT_EQ(reader.Try(kube::Method::kGet, "/api/v1/nodes"), 403);
  EXPECT_EQ(ClientFor(cluster().CertificateAccess()).Try(kube::Method::kGet, "/api/v1/nodes"), 200);
}

TEST_F(Harness, StartsFromAFilledEtcdAndSurvivesARestart) {
  UseOwnCluster({.scheduler_log = true, .fill = [](const Etcd& etcd) {
                   etcd.Put({Node("x").json(), Node("y").json()});
                 }});
  cluster().Add(BarePod("before"));
  cluster().Settle();
  EXPECT_THAT(cluster().scheduler().err(), HasSubstr("Plugin scored node for pod"));

  cluster().RestartApiServer();
  cluster().PlaceOn(BarePod("after"), {"x"});

  EXPECT_TRUE(cluster().Pods("after").at(0).ready);
}

}  // namespace
}  // namespace rebalancer::e2e
