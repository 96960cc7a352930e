// Orderings and failures of `run`, on a simulated cluster and clock.
#include <gmock/gmock.h>

#include "controller/moving.h"
#include "rebalancer/api/annotations.h"

namespace rebalancer::test {
namespace {

using kube::EvictionOutcome;
using kube::EvictionRequest;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct Case {
  const char* name;
  std::function<void(Moving&)> arrange;
};

TEST(StartingFirst, EvictsOnlyAfterTheReplacementsProbation) {
  Moving world;
  world.settings.start_first = true;
  EXPECT_THAT(world.Outcomes(), ElementsAre("Gain"));
  EXPECT_GE(world.evictions.at(0).at, kNow + 31s);
  EXPECT_THAT(world.removed_by_owner, IsEmpty());
}

TEST(StartingFirst, ReleasesNoPodWhoseEvictionWouldBeRefused) {
  for (const auto outcome :
       {EvictionOutcome::kRefusedByAdmission, EvictionOutcome::kDeniedByWebhook,
        EvictionOutcome::kEvacuationStarted, EvictionOutcome::kForbidden}) {
    Moving world;
    world.settings.start_first = true;
    world.Answer(outcome, [](const auto&) { return true; });
    EXPECT_THAT(world.Outcomes(), IsEmpty());
    EXPECT_THAT(world.HeldFor(), ElementsAre("EvictionRefused"));
    world.ExpectAsBefore();
    EXPECT_THAT(world.removed_by_owner, IsEmpty());
  }
}

TEST(StartingFirst, AnUndoRemovesTheNewPod) {
  const auto once_ready = [](const std::function<void(Moving&)>& action) {
    return [=](Moving& world) {
      world.When([&] { return world.ReadyOf("web") == 3; }, [=, &world] { action(world); });
    };
  };
  const Case cases[] = {
      {"refused late",
       [](Moving& world) {
         world.Answer(EvictionOutcome::kRefusedByAdmission,
                      [](const auto& request) { return !request.dry_run; });
       }},
      {"paused", once_ready([](Moving& world) { world.paused = true; })},
      {"signalled", once_ready([](Moving& world) { world.cancelled = true; })},
      {"the window ends",
       [](Moving& world) {
         world.pacing.time_windows = {{.start = 7h, .end = 8h + 1min}};  // It is 8:00.
         world.conduct["web"].ready_after = 45s;
       }},
      {"it crashes", [](Moving& world) { world.conduct["web"].crashes_after = 10s; }},
      {"it restarts", [](Moving& world) { world.conduct["web"].restarts_after = 10s; }},
      {"no gain", [](Moving& world) { world.conduct["web"].lands_on = "n1"; }}};
  for (const auto& [name, arrange] : cases) {
    SCOPED_TRACE(name);
    Moving world;
    world.settings.start_first = true;
    arrange(world);
    EXPECT_THAT(world.Outcomes(), ElementsAre("Undone"));
    world.ExpectAsBefore();
  }
}

TEST(StartingFirst, AnEvictionInRecoveryHasItsMetricItsEventAndItsPlaceInTheLimit) {
  Moving world({"api", "web"});
  world.KillOnceReleased();
  world.settings.limits.total = 1;
  world.Outcomes();
  EXPECT_EQ(world.evictions.size(), 1);
  EXPECT_THAT(world.HeldFor(), Contains("LimitReached"));
  EXPECT_THAT(world.events, Contains(HasSubstr(R"("reason":"Recovery")")));
  EXPECT_THAT(world.metrics, HasSubstr(R"(strategy="Recovery")"));
}

TEST(StartingFirst, RecoveryUndoesWhatItMayNotFinish) {
  const Case cases[] = {{"paused", [](Moving& world) { world.paused = true; }},
                        {"limit", [](Moving& world) { world.settings.limits.total = 0; }},
                        {"protected since", [](Moving& world) {
                           for (const char* name : {"web-0", "web-1"})
                             Set(world.pod(name).metadata.annotations,
                                 "karpenter.sh/do-not-disrupt", "true");
                         }}};
  for (const auto& [name, arrange] : cases) {
    SCOPED_TRACE(name);
    Moving world;
    world.KillOnceReleased();
    arrange(world);
    world.Outcomes();
    world.ExpectAsBefore();
  }
}

TEST(StartingFirst, IsNotUsedUnderAnAutoscaler) {
  for (const auto& [target, most, moves] :
       {std::tuple("web", 5, 0), {"web", 2, 1}, {"other", 5, 1}}) {
    Moving world;
    world.settings.start_first = true;
    world.others.emplace_back(api::HorizontalPodAutoscaler{
        {.name = "hpa", .ns = "default"}, "Deployment", target, 2, most});
    EXPECT_EQ(world.Outcomes().size(), moves) << target << most;
    EXPECT_EQ(world.HeldFor().contains("CannotStartFirst"), moves == 0);
  }
}

TEST(Cap, AMoveCountsUntilItsWorkloadHasRecovered) {
  const Strings apps = {"a", "b", "c", "d", "e", "f"};
  const std::pair<const char*, Conduct> cases[] = {
      {"never Ready", {.ready_after = kNever}},
      {"crashes", {.ready_after = 0s, .crashes_after = 10s}},
      {"gated", {.gated = true}}};
  for (const auto& [name, conduct] : cases) {
    for (const bool killed : {false, true}) {
      SCOPED_TRACE(testing::Message() << name << ", killed: " << killed);
      Moving world(apps);
      world.pacing.max_unready_replacements = 2;
      for (const std::string& app : apps) world.conduct[app] = conduct;
      world.on_step = [&, seen = size_t{0}]() mutable {
        if (killed && std::exchange(seen, world.evictions.size()) != world.evictions.size())
          throw Moving::Killed();
      };
      for (int run = 0; run < 4; ++run) {
        world.Run();
        world.Pass(3h);
      }
      world.Outcomes();
      EXPECT_EQ(world.evictions.size(), 2);
      EXPECT_THAT(world.HeldFor(), Contains("ClusterUnhealthy"));
    }
  }
}

TEST(Probation, AWorkloadWaitsForItButARunDoesNotStayForTheLast) {
  const std::tuple<Duration, std::optional<Duration>, Duration, Duration> cases[] = {
      {0s, std::nullopt, 1s, 5s}, {30s, std::nullopt, 31s, 35s}, {45s, 40s, 86s, 90s}};
  for (const auto& [probation, restart, least, most] : cases) {
    Moving world({"web"}, 3);
    world.pacing.probation = probation;
    world.conduct["web"].restarts_after = restart;
    world.Outcomes();
    ASSERT_EQ(world.evictions.size(), 2);
    const Duration gap = world.evictions[1].at - world.evictions[0].at;
    EXPECT_TRUE(gap >= least && gap <= most) << gap.count();
    EXPECT_LT(world.now, world.evictions[1].at + 5s);
    EXPECT_EQ(world.StoredState().open_moves.size(), probation > 0s ? 1 : 0);

    world.conduct["web"].restarts_after.reset();
    world.Pass(1min);
    world.Outcomes();
    EXPECT_THAT(world.StoredState().open_moves, IsEmpty());
    EXPECT_EQ(world.Strikes(), 0);
  }
}

TEST(Strikes, AFailedMoveEarnsOne) {
  const std::pair<const char*, Conduct> cases[] = {
      {"NeverReady", {.ready_after = kNever}},
      {"NoGain", {.ready_after = kNever, .lands_on = "n1"}},
      {"NoReplacement", {.created_after = kNever}},
      {"StaysPending", {.gated = true}}};
  for (const auto& [outcome, conduct] : cases) {
    Moving world;
    world.pacing.ready_timeout = 2min;
    world.conduct["web"] = conduct;
    EXPECT_THAT(world.Outcomes(), ElementsAre(outcome));
    for (int run = 0; run < 3; ++run) {
      world.Pass(2h);
      world.Outcomes();
    }
    EXPECT_EQ(world.Strikes(), 1) << outcome;
  }
}

TEST(Surprises, AreJudgedOnTheClusterAsItWasAtTheBinding) {
  const Strings apps = {"a", "b", "c", "d"};
  const std::pair<Case, bool> cases[] = {
      {{"another scheduler",
        [&](Moving& world) {
          for (const auto& app : apps) world.conduct[app].lands_on = "n1";
        }},
       true},
      {{"gated",
        [&](Moving& world) {
          for (const auto& app : apps) world.conduct[app].gated = true;
        }},
       false},
      {{"others took the room",
        [](Moving& world) {
          world.on_evicted = [&](const std::string&) { world.Arrive("n2", "8"); };
          // Each leaves again once it has turned a replacement away.
          world.on_step = [&] {
            if (world.pods.back().metadata.name.find("-new") != std::string::npos &&
                !world.pods.back().spec.node_name.empty())
              world.Leave();
          };
        }},
       false}};
  for (const auto& [one, blames_scheduler] : cases) {
    SCOPED_TRACE(one.name);
    Moving world(apps);
    one.arrange(world);
    world.Outcomes();
    EXPECT_EQ(world.evictions.size(), blames_scheduler ? 3 : 4);
    EXPECT_EQ(world.StoredState().schedulers["default-scheduler"].back_off.strikes,
              blames_scheduler ? 1 : 0);
  }
}

TEST(Refusals, LeaveTheLimitsForOthers) {
  for (const auto limit :
       {&planner::Limits::total, &planner::Limits::per_node, &planner::Limits::per_namespace}) {
    for (const auto outcome :
         {EvictionOutcome::kRefusedByAdmission, EvictionOutcome::kDeniedByWebhook,
          EvictionOutcome::kBudgetSpent, EvictionOutcome::kUnknown}) {
      Moving world({"api", "web"});
      world.settings.limits.*limit = 1;
      world.Answer(outcome, [](const auto& request) { return request.name.starts_with("api"); });
      EXPECT_THAT(world.Outcomes(), ElementsAre("Gain")) << NameOf(outcome);
      EXPECT_EQ(world.evictions.at(0).app, "web");
      EXPECT_EQ(world.Strikes("api"), 0);
    }
  }
}

TEST(Refusals, LeaveAllowPendingForOthers) {
  Moving world({}, 1);
  world.Enable("RemovePodsViolatingInterPodAntiAffinity", "{allowPending: true}");
  for (const char* app : {"a", "b", "c"}) world.Place(App(app).ApartFrom(0, app), {2});
  world.Answer(EvictionOutcome::kRefusedByAdmission,
               [](const auto& request) { return request.name.starts_with("a"); });
  EXPECT_THAT(world.Outcomes(), ElementsAre("AwaitsNode"));
  EXPECT_THAT(world.Outcomes(), IsEmpty());
}

TEST(Refusals, AWebhookThatRollsThePodAnywayMeetsTheLimitsAndTheBackOff) {
  for (const auto outcome :
       {EvictionOutcome::kEvacuationStarted, EvictionOutcome::kDeniedByWebhook}) {
    Moving world({"api", "web"});
    world.settings.limits.total = 1;
    int rolled = 0;
    world.Answer(outcome, [&](const auto& request) {
      ++rolled;
      world.Delete(request.name);
      return true;
    });
    world.Outcomes();
    EXPECT_EQ(rolled, 1);
    EXPECT_EQ(world.Strikes("api"), 1);
  }
}

TEST(Refusals, APodThatAWebhookRollsAfterTheRunEarnsABackOffInTheNext) {
  Moving world;
  std::string refused;
  world.Answer(EvictionOutcome::kDeniedByWebhook,
               [&](const auto& request) { return !(refused = request.name).empty(); });
  world.Outcomes();
  world.conduct["web"].lands_on = "n1";
  world.Delete(std::exchange(refused, ""));
  world.Pass(5min);
  world.Outcomes();
  EXPECT_EQ(refused, "");
  EXPECT_THAT(world.HeldFor(), ElementsAre("BackedOff"));
}

TEST(Gate, NothingIsEvictedUnlessWeKnowThatItMayBe) {
  const std::pair<Case, const char*> cases[] = {
      {{"unreadable pause", [](Moving& world) { world.pause_is_unreadable = true; }}, "CannotTell"},
      {{"unwritable state",
        [](Moving& world) { world.on_write = [] { return absl::UnavailableError("down"); }; }},
       "EvictionRefused"},
      {{"lost ConfigMap",
        [](Moving& world) {
          for (api::Pod& pod : world.pods)
            pod.spec.volumes = {{.name = "v", .config_map = {"settings"}}};
        }},
       "WouldNotStart"}};
  for (const auto& [one, reason] : cases) {
    SCOPED_TRACE(one.name);
    Moving world;
    one.arrange(world);
    EXPECT_THAT(world.Outcomes(), IsEmpty());
    EXPECT_THAT(world.HeldFor(), ElementsAre(reason));
  }
}

TEST(StoredState, AnOpenMoveOfOnlyThreeFieldsCountsUntilAllReplicasAreReady) {
  Moving world({"api", "web"});
  world.pacing.max_unready_replacements = 1;
  world.state = R"({"formatVersion":1,"openMoves":{"default/ReplicaSet/api-v1":
      {"evicted":")" +
                FormatTime(kNow) + R"(","replicas":2,"awaitsNode":false}}})";
  world.MakeUnready("api-1");
  EXPECT_THAT(world.Outcomes(), IsEmpty());
  world.pod("api-1").status = RunningSince(kNow - 1h);
  EXPECT_THAT(world.Outcomes(), ElementsAre("Gain", "Gain"));
}

}  // namespace
}  // namespace rebalancer::test
