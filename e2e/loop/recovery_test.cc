// A move counts until its workload has recovered.
#include "loop.h"

namespace rebalancer::e2e {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Recovery : public ClusterTest {
 protected:
  void Begin(const std::string& settings) {
    cluster().AddNodes(2);
    for (const char* name : {"a", "b", "c", "d", "e"}) cluster().Place(Deployment(name), {2, 0});
    product().policy = CorePolicy({}, "rebalancer: {" + settings + "}");
  }

  std::vector<PodState> Replacements() {
    std::vector<PodState> pods = cluster().Pods();
    std::erase_if(pods, [](const PodState& pod) { return pod.node != "n2"; });
    return pods;
  }
};

TEST_F(Recovery, TheCapHoldsAcrossKillsAndTimeouts) {
  Begin("maxUnreadyReplacements: 2, readyTimeout: 1s");
  cluster().kubelet().SetTiming("", {.ready_after = kNever});
  const std::vector<std::string> run = {"run", "--leader-elect-lease-duration=3s",
                                        "--leader-elect-renew-deadline=2500ms",
                                        "--leader-elect-retry-period=300ms"};
  Process killed = product().Start(run);
  WaitUntil("a pod is evicted", [&] { return cluster().Evictions() > 0; });
  killed.Kill();
  for (int i = 0; i < 4; ++i) EXPECT_EQ(product().Call(run).exit_code, 0);
  EXPECT_EQ(cluster().Evictions(), 2);
  const Json state = StateOf(cluster());
  for (const auto& [name, note] : state["workloads"].items())
    EXPECT_EQ(note.value("strikes", 1), 1) << name;
}

TEST_F(Recovery, ReplacementsThatCrashInProbationStopTheRun) {
  Begin("maxUnreadyReplacements: 2, probation: 30s, readyTimeout: 10s");
  Process run = product().Start({"run"});
  WaitUntil("two replacements are Ready",
            [&] { return std::ranges::count_if(Replacements(), &PodState::serving) == 2; });
  for (const PodState& pod : Replacements()) {
    cluster().api().Patch(
        pod.path() + "/status",
        {{"status", {{"conditions", Json::array({{{"type", "Ready"}, {"status", "False"}}})}}}});
  }
  EXPECT_EQ(run.Wait().exit_code, 0);
  EXPECT_THAT(HeldReasons(product().Run(), "e"), ElementsAre("ClusterUnhealthy"));
  EXPECT_EQ(cluster().Evictions(), 2);
}

TEST_F(Recovery, ARunWaitsOutAProbationOnlyWhenItHasMoreToDo) {
  Begin("maxUnreadyReplacements: 3, probation: 3s");
  EXPECT_EQ(Outcomes(product().Run()).size(), 5);
  EXPECT_EQ(StateOf(cluster())["openMoves"].size(), 2);
  WaitUntil("a later run has judged them", [&] {
    product().Run();
    return StateOf(cluster())["openMoves"].empty();
  });
}

TEST_F(Recovery, OtherPodsThatTakeTheRoomAreNotBlamedOnTheScheduler) {
  cluster().AddNodes(2);
  cluster().Place(Deployment("a").Requests("10m").RequireApartFrom("a"), {2, 0});
  for (const char* name : {"x", "y", "z"}) {
    cluster().Place(StatefulSet(name).PreferApartFrom(name, 100), {2, 0});
    cluster().kubelet().SetTiming(name, {.gone_after = kNever});
  }
  Process run = product().Start({"run"});
  WaitUntil("three replacements are late", [&] { return cluster().Evictions() == 4; });
  cluster().Occupy("n2", "7950m");
  for (const char* name : {"x", "y", "z"}) cluster().kubelet().SetTiming(name, {});
  EXPECT_EQ(run.Wait().exit_code, 0);

  const Json state = StateOf(cluster());
  EXPECT_EQ(state["workloads"]["default/StatefulSet/z"]["strikes"], 1);
  EXPECT_EQ(state["schedulers"]["default-scheduler"],
            (Json{{"surprises", {false, false, false, false}}}));
}

TEST_F(Recovery, ALaterFormatThatIsWrittenDuringARunIsLeftAlone) {
  Begin("maxUnreadyReplacements: 1");
  cluster().kubelet().SetTiming("", {.ready_after = kNever});
  Process run = product().Start({"run"});
  WaitUntil("a replacement has landed", [&] { return Replacements().size() == 1; });
  const Json later = {{"formatVersion", 2}};
  SetState(cluster(), later);
  cluster().kubelet().SetTiming("", {});
  const Outcome outcome = run.Wait();
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.err, HasSubstr("format version 2"));
  EXPECT_EQ(StateOf(cluster()), later);
  EXPECT_EQ(cluster().Evictions(), 1);
}

}  // namespace
}  // namespace rebalancer::e2e
