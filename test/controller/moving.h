#pragma once

#include <gmock/gmock.h>

#include "controller/simulated_cluster.h"

namespace rebalancer::test {

struct Moving : SimulatedCluster {
  // Each app has all its replicas on n1, and wants them one to a node.
  explicit Moving(const Strings& apps = {"web"}, int replicas = 2) {
    AddNodes(replicas);
    Enable("RemoveDuplicates");
    for (const std::string& app : apps) Place(App(app), {replicas});
  }

  Strings Outcomes(Duration timeout = 10min) {
    last = Run(timeout).value();
    Strings outcomes;
    for (const auto& result : *last.results) outcomes.emplace_back(NameOf(result.outcome));
    return outcomes;
  }

  std::set<std::string_view> HeldFor() const {
    std::set<std::string_view> reasons;
    for (const planner::HeldPod& held : last.plan.held) reasons.insert(NameOf(held.hold->reason));
    return reasons;
  }

  int Strikes(const std::string& app = "web") const {
    return StoredState().workloads[{"default", "ReplicaSet", app + "-v1"}].back_off.strikes;
  }

  // Once, at the first step at which the condition holds.
  void When(const std::function<bool()>& condition, const std::function<void()>& action) {
    on_step = [=, done = false]() mutable {
      if (done || !condition()) return;
      done = true;
      action();
    };
  }

  void Answer(kube::EvictionOutcome outcome,
              const std::function<bool(const kube::EvictionRequest&)>& where) {
    on_eviction = [=](const kube::EvictionRequest& request) {
      return where(request) ? std::optional(kube::EvictionResult{outcome, "no"}) : std::nullopt;
    };
  }

  void KillOnceReleased() {
    settings.start_first = true;
    When([&] { return ReleasedPods() == 1; }, [] { throw Killed(); });
    EXPECT_FALSE(Run());
    Pass(1min);
  }

  void ExpectAsBefore() {
    Pass(5s);
    EXPECT_THAT(evictions, testing::IsEmpty());
    EXPECT_EQ(ReleasedPods(), 0);
    Strings names;
    for (const api::Pod* pod : PodsOf("web")) names.push_back(pod->metadata.name);
    EXPECT_THAT(names, testing::ElementsAre("web-0", "web-1"));
  }

  analysis::CycleReport last;
};

}  // namespace rebalancer::test
