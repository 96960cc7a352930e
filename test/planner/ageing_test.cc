#include "rebalancer/planner/ageing.h"

#include <gtest/gtest.h>

#include "rebalancer/api/annotations.h"
#include "support/planning.h"

namespace rebalancer::test {
namespace {

struct Ageing : testing::Test, Planning {
  Ageing() {
    Enable("RemoveDuplicates");
    AddNodes(2);
  }

  bool MayChange() const {
    return planner::MayChangeWithTime(*Stored(), settings, circumstances.now);
  }

  void ExpectItWaitsUntil(Time end) {
    circumstances.now = end - 1s;
    EXPECT_NE(Fate("web"), "Moves");
    EXPECT_TRUE(MayChange());
    circumstances.now = end;
    EXPECT_EQ(Fate("web"), "Moves");
    EXPECT_FALSE(MayChange());
  }
};

TEST_F(Ageing, SeesANodeWarmUp) {
  Place(App("web"), {2, 0});
  settings.node_warm_up = 25h;
  ExpectItWaitsUntil(kNow + 1h);
}

TEST_F(Ageing, SeesPodsComeOfAge) {
  Place(App("web"), {2, 0});
  protections().min_pod_age = 25h;
  ExpectItWaitsUntil(kNow + 1h);
}

TEST_F(Ageing, SeesPodsBecomeAvailable) {
  Place(App("web"), {2, 0});
  last<api::ReplicaSet>().min_ready_seconds = 25 * 3600;
  ExpectItWaitsUntil(kNow + 1h);
}

TEST_F(Ageing, SeesAnAnnotationRunOut) {
  Place(App("web").Annotate(api::annotation::kDoNotDisrupt, "25h"), {2, 0});
  ExpectItWaitsUntil(kNow + 1h);
}

TEST_F(Ageing, NeverEndsForAStrategyThatGoesByAge) {
  Enable("PodLifeTime", "{maxPodLifeTimeSeconds: 60}");
  EXPECT_TRUE(MayChange());
}

}  // namespace
}  // namespace rebalancer::test
