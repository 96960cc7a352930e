#include <gmock/gmock.h>

#include "support/planning.h"

namespace rebalancer::test {
namespace {

// Four pods of one Job, each a day old.
class CleanUp : public testing::Test, public Planning {
 protected:
  CleanUp() {
    AddNodes(2);
    Place(App("job", "Job"), {2, 2});
  }

  Strings PickedBy(const std::string& strategy, const std::string& args) {
    settings.profiles[0].strategies.clear();
    Enable(strategy, args);
    return Victims();
  }
  Strings Expired(const std::string& args) { return PickedBy("PodLifeTime", args); }
  Strings Failed(const std::string& args) { return PickedBy("RemoveFailedPods", args); }
  Strings Restarted(const std::string& args) {
    return PickedBy("RemovePodsHavingTooManyRestarts", args);
  }
  api::PodStatus& status(const std::string& name) { return pod(name).status; }
};

TEST_F(CleanUp, TheAgeMustExceedTheLifetimeAndTheOldestGoesFirst) {
  pod("job-1").metadata.creation_timestamp = kNow - 86401s;
  pod("job-2").metadata.creation_timestamp = kNow - 48h;
  pod("job-3").metadata.creation_timestamp.reset();
  EXPECT_EQ(Expired("{maxPodLifeTimeSeconds: 86400}"), (Strings{"job-2", "job-1"}));
}

TEST_F(CleanUp, StatesMatchPhasesReasonsAndChosenContainers) {
  Fail("job-0", "Shutdown");
  status("job-1").container_statuses[0].waiting = {{"ErrImagePull"}};
  status("job-2").init_container_statuses = {{.terminated = {{1, "Error"}}}};
  status("job-3").ephemeral_container_statuses = {{.terminated = {{1, "Error"}}}};
  EXPECT_EQ(Expired("{states: [Failed]}"), Strings{"job-0"});
  EXPECT_EQ(Expired("{states: [Shutdown, ErrImagePull, Error]}"), (Strings{"job-0", "job-1"}));
  EXPECT_EQ(Expired("{states: [Error], includingInitContainers: true}"), Strings{"job-2"});
  EXPECT_EQ(Expired("{states: [Error], includingEphemeralContainers: true}"), Strings{"job-3"});
  EXPECT_EQ(Expired("{exitCodes: [1], includingInitContainers: true, "
                    "includingEphemeralContainers: true}"),
            Strings{"job-2"});
  EXPECT_EQ(Expired("{states: [Failed], exitCodes: [1]}"), Strings{});
}

TEST_F(CleanUp, AConditionMatchesOnEveryGivenField) {
  const auto unready = api::ConditionStatus::kFalse;
  status("job-0").conditions = {{"Ready", unready, "Stuck", kNow - 60s}};
  status("job-1").conditions = {{"Ready", unready, "Other", kNow - 59s}};
  status("job-2").conditions = {{"Ready", unready, "Other"}};
  EXPECT_EQ(Expired("{conditions: [{status: 'False', minTimeSinceLastTransitionSeconds: 60}]}"),
            Strings{"job-0"});
  EXPECT_EQ(Expired("{conditions: [{type: Ready, reason: Other}, {type: Absent}]}"),
            (Strings{"job-1", "job-2"}));
}

TEST_F(CleanUp, OwnersNamespacesAndLabelsNarrowTheChoice) {
  Place(App("web").In("shop"), {1, 0});
  for (const std::string narrowing :
       {"ownerKinds: {include: [ReplicaSet]}", "ownerKinds: {exclude: [Job]}",
        "namespaces: {include: [shop]}", "namespaces: {exclude: [default]}",
        "labelSelector: {matchLabels: {app: web}}"}) {
    EXPECT_EQ(Expired("{states: [Running], " + narrowing + "}"), Strings{"web-0"}) << narrowing;
  }
}

TEST_F(CleanUp, ATerminatingPodIsNotEvictedAgain) {
  pod("job-0").metadata.deletion_timestamp = kNow;
  EXPECT_THAT(Expired("{states: [Running]}"),
              testing::UnorderedElementsAre("job-1", "job-2", "job-3"));
}

TEST_F(CleanUp, OnlyAReadyPodNeedsSomewhereToGo) {
  for (api::Node& each : nodes) each.unschedulable = true;
  MakeUnready("job-1");
  EXPECT_EQ(Expired("{states: [Running]}"), Strings{"job-1"});
  EXPECT_EQ(Held().at("job-0"), "WouldStayPending");
}

TEST_F(CleanUp, FailedPodsGoAfterAnHourByDefault) {
  Fail("job-0");
  Fail("job-1");
  pod("job-0").metadata.creation_timestamp = kNow - 3600s;
  pod("job-1").metadata.creation_timestamp = kNow - 3599s;
  status("job-2").phase = api::PodPhase::kSucceeded;
  EXPECT_EQ(Failed("{}"), Strings{"job-0"});
  EXPECT_EQ(Failed("{minPodLifetimeSeconds: 0}"), (Strings{"job-0", "job-1"}));
  EXPECT_EQ(Failed("{excludeOwnerKinds: [Job]}"), Strings{});
}

TEST_F(CleanUp, FailedPodsMatchReasonsAndExitCodes) {
  Fail("job-0", "OutOfcpu");
  Fail("job-1");
  Fail("job-2");
  status("job-1").container_statuses[0].terminated = {{137, "OOMKilled"}};
  status("job-2").init_container_statuses = {{.terminated = {{137, "OOMKilled"}}}};
  EXPECT_EQ(Failed("{reasons: [OutOfcpu, OOMKilled]}"), (Strings{"job-0", "job-1"}));
  EXPECT_THAT(Failed("{reasons: [OOMKilled], exitCodes: [137], includingInitContainers: true}"),
              testing::UnorderedElementsAre("job-1", "job-2"));
  EXPECT_EQ(Failed("{reasons: [OutOfcpu], exitCodes: [137]}"), Strings{});
  EXPECT_EQ(Failed("{reasons: ['']}"), Strings{});
}

TEST_F(CleanUp, AFailedBarePodGoesOnlyByConsent) {
  Place(App("bare", "Pod"), {1});
  Fail("bare-0");
  EXPECT_EQ(Failed("{}"), Strings{});
  protections().failed_bare_pods = false;
  EXPECT_EQ(Failed("{}"), Strings{"bare-0"});
}

TEST_F(CleanUp, RestartsAddUpAndTheMostGoFirst) {
  status("job-0").container_statuses = {{.restart_count = 2}, {.restart_count = 3}};
  status("job-1").container_statuses = {{.waiting = {{"CrashLoopBackOff"}}, .restart_count = 9}};
  status("job-2").container_statuses = {{.restart_count = 4}};
  status("job-2").init_container_statuses = {{.restart_count = 3}};
  EXPECT_EQ(Restarted("{podRestartThreshold: 5}"), (Strings{"job-1", "job-0"}));
  EXPECT_EQ(Restarted("{podRestartThreshold: 6, includingInitContainers: true}"),
            (Strings{"job-1", "job-2"}));
  EXPECT_EQ(Restarted("{podRestartThreshold: 1, states: [CrashLoopBackOff]}"), Strings{"job-1"});
}

}  // namespace
}  // namespace rebalancer::test
