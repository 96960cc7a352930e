#include <fmt/format.h>

#include "packing/packing.h"

namespace rebalancer::e2e {
namespace {

using testing::IsEmpty;

constexpr const char* kGpu = "example.com/gpu";
const Plugin kMakeRoom = {"MakeRoomForPendingPods", "{minPendingTime: 0s}"};

Workload WithGpus(const std::string& name, int count) {
  Json object = Deployment(name).json();
  Json& containers = object["spec"]["template"]["spec"]["containers"];
  containers[0]["resources"]["limits"][kGpu] = count;
  return Deployment(name).Spec({{"containers", containers}});
}

TEST_F(Packing, EightGpuPodsRunAfterTheFewestEvictions) {
  const std::vector<int> sizes = {1, 4, 2, 1, 4, 2};
  for (size_t i = 0; i < sizes.size(); ++i)
    cluster().Add(Node(fmt::format("n{}", i)).Allocatable(kGpu, "8"));
  for (size_t i = 0; i < sizes.size(); ++i) {
    for (int used = 0; used < 4; used += sizes[i])
      cluster().PlaceOn(WithGpus(fmt::format("job{}-{}", i, used), sizes[i]),
                        {fmt::format("n{}", i)});
  }
  AddPending(WithGpus("large", 8), 3);
  Use(kMakeRoom);
  product().Run();
  ExpectAtRest();
  EXPECT_EQ(cluster().Evictions(), 1 + 1 + 2);
  EXPECT_THAT(Fenced(), IsEmpty());
  EXPECT_THAT(cluster().kubelet().History().Preempted(), IsEmpty());
}

TEST_F(Packing, RoomGoesToThePodThatItWasMadeFor) {
  cluster().AddNodes(2);
  cluster().Occupy("n2", "3");
  for (const char* name : {"a", "b"}) cluster().Place(Deployment(name).Requests("2"), {1, 0});
  cluster().kubelet().SetTiming("b", {.gone_after = 4s});
  AddPending(Deployment("large").Requests("7500m"));
  Use(kMakeRoom);
  Process run = product().Start({"run"});
  WaitUntil("the first pod is evicted", [&] { return cluster().Evictions() > 0; });
  // It would fit as soon as the first has gone.
  cluster().Add(Deployment("rival").Requests("5500m").Replicas(1));
  EXPECT_EQ(run.Wait().exit_code, 0);
  EXPECT_EQ(cluster().PerNode("large"), (Counts{1, 0}));
  EXPECT_THAT(Fenced(), IsEmpty());
}

TEST_F(Packing, ADaemonSetsPodGetsRoomOnItsFullNode) {
  cluster().AddNodes(2);
  cluster().Place(Deployment("web").Requests("4"), {2, 0});
  cluster().Add(
      Workload("apps/v1", "DaemonSet", "agent").Merge({{"spec", {{"replicas", nullptr}}}}));
  WaitUntil("one is unschedulable", [&] {
    return cluster().PerNode("agent") == Counts{0, 1} &&
           std::ranges::any_of(cluster().Pods("agent"), &PodState::unschedulable);
  });
  Use(kMakeRoom);
  product().Run();
  ExpectAtRest();
  EXPECT_EQ(cluster().PerNode("agent"), (Counts{1, 1}));
  EXPECT_EQ(cluster().Evictions(), 1);
}

TEST_F(Packing, NoRoomIsMadeWhileAnAutoscalerAddsANode) {
  cluster().AddNodes(2);
  cluster().Place(Deployment("a").Requests("3"), {1, 0});
  cluster().Place(Deployment("b").Requests("3"), {0, 1});
  AddPending(Deployment("large").Requests("7"));
  const PodState pod = cluster().Pods("large").at(0);
  const Json about = {
      {"kind", "Pod"}, {"namespace", "default"}, {"name", pod.name}, {"uid", pod.uid}};
  const Json event = cluster().api().Create(Object("v1", "Event", "scale-up",
                                                   {{"reason", "TriggeredScaleUp"},
                                                    {"involvedObject", about},
                                                    {"lastTimestamp", FormatTime(Now())}}));
  Use(kMakeRoom);
  EXPECT_EQ(Field(product().Run(), "/pendingPods/0/reason"), "NodeIsComing");
  EXPECT_EQ(cluster().Evictions(), 0);

  cluster().api().Patch(PathOf(event), {{"lastTimestamp", FormatTime(Now() - 20min)}});
  EXPECT_EQ(Field<Json>(product().Run(), "/pendingPods/0/moves").size(), 1);
  ExpectAtRest();
}

}  // namespace
}  // namespace rebalancer::e2e
