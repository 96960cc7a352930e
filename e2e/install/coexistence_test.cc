// Installs in other namespaces, with other roles, and laptops: one pause stops them all, and only
// one of them evicts at a time.
#include <thread>

#include "harness/fault_fixture.h"
#include "harness/upstream_access.h"
#include "install/installation.h"

namespace rebalancer::e2e {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Coexistence : public InstallTest {
 protected:
  void SetUp() override {
    InstallTest::SetUp();
    cluster().Place(Deployment("web"), {3, 0, 0});
  }

  // The chart's account and flags, in a namespace of its own.
  std::pair<Product, std::vector<std::string>> InstallIn(const std::string& name_space) {
    cluster().Add(Object("v1", "Namespace", name_space));
    Apply(RunTool({"helm", "template", name_space, SourcePath("manifests/chart"), "--namespace",
                   name_space, "--set=serviceAccount.name=rebalancer"}));
    return {{.access = cluster().ServiceAccountAccess(name_space, "rebalancer"),
             .policy = product().policy},
            {"--state-namespace=" + name_space}};
  }

  Product WithUpstreamsRole() {
    return {.access = UpstreamAccess(cluster()), .policy = product().policy};
  }

  void Tell(const std::string& command) {
    const Outcome outcome = Product{.access = cluster().TokenAccess()}.Call({command});
    ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
  }

  static Json StateIn(const std::string& name_space, const Json& data) {
    return Object("v1", "ConfigMap", "rebalancer-state",
                  {{"metadata", {{"namespace", name_space}}}, {"data", data}});
  }

  // Starts `first`, keeps it in mid-move, and expects `second` to stand aside.
  void ExpectExclusion(const Product& first, std::vector<std::string> first_flags,
                       const Product& second, std::vector<std::string> second_flags) {
    const int evicted = cluster().Evictions();
    const std::string name = "app" + std::to_string(evicted);
    cluster().Place(Deployment(name), {2, 0, 0});
    cluster().kubelet().SetTiming(name, {.ready_after = kNever});
    first_flags.insert(first_flags.begin(), {"run", "--selector=app=" + name});
    Process holder = first.Start(first_flags);
    AwaitLog(holder, "Evicted pod");
    second_flags.insert(second_flags.begin(), "run");
    const Outcome other = second.Call(second_flags);
    EXPECT_EQ(other.exit_code, 0);
    EXPECT_THAT(other.err, HasSubstr("Another copy is running"));
    EXPECT_EQ(cluster().Evictions(), evicted + 1);
    cluster().kubelet().SetTiming(name, {});
    EXPECT_EQ(holder.Stop().exit_code, 0);
  }
};

TEST_F(Coexistence, OnePauseReachesEveryRoleAndNamespace) {
  const auto [install, flags] = InstallIn("ops");
  const Product upstream = WithUpstreamsRole();
  Tell("pause");
  for (const Json& report :
       {install.Run(flags), upstream.Run(), upstream.Plan(), product().Run(), product().Plan()})
    EXPECT_THAT(HeldReasons(report, "web"), ElementsAre("Paused"));
  EXPECT_EQ(cluster().Evictions(), 0);

  Tell("resume");
  EXPECT_THAT(Outcomes(upstream.Run()), ElementsAre("Gain", "Gain"));
}

TEST_F(Coexistence, APauseStopsARunThatIsUnderWay) {
  cluster().kubelet().SetTiming("web", {.ready_after = kNever});
  Process run = WithUpstreamsRole().Start({"run", "-o", "json"});
  AwaitLog(run, "Evicted pod");
  Tell("pause");
  std::this_thread::sleep_for(5s);  // The promised time.
  cluster().kubelet().SetTiming("web", {});
  EXPECT_THAT(HeldReasons(run.Wait().json(), "web"), ElementsAre("Paused"));
  EXPECT_EQ(cluster().Evictions(), 1);
}

TEST_F(Coexistence, AStoredPauseStillPausesAndResumeLiftsIt) {
  const auto [install, flags] = InstallIn("ops");
  for (const char* name_space : {"kube-system", "ops"}) {
    cluster().Add(StateIn(name_space, {{"paused", "true"}}));
    EXPECT_THAT(HeldReasons(install.Run(flags), "web"), ElementsAre("Paused"));
    EXPECT_THAT(HeldReasons(product().Run(), "web"), ElementsAre("Paused"));
    Tell("resume");
    EXPECT_EQ(product().Plan().at("moves").size(), 2);
  }
  EXPECT_EQ(cluster().Evictions(), 0);
}

TEST_F(Coexistence, ALaptopFindsAnInstallsBackOffsAndTheInstallTheLaptops) {
  const auto [install, flags] = InstallIn("ops");
  const std::string set =
      Field(cluster().api().List(CollectionPath("apps/v1", "ReplicaSet")), "/0/metadata/name");
  Json state = {{"formatVersion", 1}};
  state["workloads"]["default/ReplicaSet/" + set] = {
      {"until", FormatTime(Now() + 1h)}, {"strikes", 1}, {"why", "it failed"}};
  for (const char* name_space : {"ops", "kube-system"}) {
    const Json made = cluster().api().Create(StateIn(name_space, {{"state.json", state.dump()}}));
    for (const Json& report : {product().Plan(), product().Run(), install.Run(flags)})
      EXPECT_THAT(HeldReasons(report, "web"), ElementsAre("BackedOff"));
    cluster().api().Delete(PathOf(made));
  }
}

TEST_F(Coexistence, ABareLeaderElectAndALaptopExcludeEachOther) {
  const std::vector<std::string> controller = {"--leader-elect", "--descheduling-interval=1h"};
  const Product upstream = WithUpstreamsRole();
  ExpectExclusion(product(), {}, upstream, {"--leader-elect"});
  ExpectExclusion(upstream, controller, product(), {});
  ExpectExclusion(product(), controller, product(), {});
  ExpectExclusion(upstream, {}, product(), {});
  ExpectExclusion(product(),
                  {"--leader-elect", "--leader-elect-resource-name=mine",
                   "--leader-elect-resource-namespace=default"},
                  product(), {});
}

TEST_F(Coexistence, InstallsInOtherNamespacesAndALaptopExcludeEachOther) {
  const auto [one, one_flags] = InstallIn("ops");
  const auto [other, other_flags] = InstallIn("platform");
  ExpectExclusion(one, one_flags, other, other_flags);
  ExpectExclusion(product(), {}, other, other_flags);
  ExpectExclusion(one, one_flags, product(), {});
  ExpectExclusion(other, other_flags, one, one_flags);
}

}  // namespace
}  // namespace rebalancer::e2e
