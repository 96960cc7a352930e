#include <gmock/gmock.h>

#include "harness/scheduler_log.h"
#include "profiles.h"

// One test for each cell of the table in docs/prediction.md.
namespace rebalancer::e2e {
namespace {

using Scores = std::map<std::string, int64_t>;

const Scores kIndifferent = {{"n1", 0}, {"n2", 0}, {"n3", 0}};
const Scores kDrawnToN1 = {{"n1", 200}, {"n2", 0}, {"n3", 0}};
const Scores kRepelledByN1 = {{"n1", 0}, {"n2", 200}, {"n3", 200}};
const Scores kBarredFromN1 = {{"n2", 0}, {"n3", 0}};

class AffinityTable : public testing::Test {
 protected:
  AffinityTable() { cluster.AddNodes(3); }

  // The real scheduler's InterPodAffinity score on each node that it finds feasible.
  Scores ScoresOf(const Workload& pod) {
    SchedulerLog log(cluster);
    cluster.Add(pod);
    cluster.Settle("incoming");
    Scores scores;
    for (auto& [node, plugins] : log.Take("default/" + pod.name()))
      scores[node] = plugins["InterPodAffinity"];
    return scores;
  }

  Cluster& cluster = ClusterWithSeveralProfiles();
  Workload resident = BarePod("resident");
  Workload incoming = BarePod("incoming");
};

TEST_F(AffinityTable, OwnRequiredAffinityFiltersAndDoesNotScore) {
  cluster.PlaceOn(Deployment("resident"), {"n1", "n1", "n2"});
  EXPECT_EQ(ScoresOf(incoming.RequireBeside("resident")), (Scores{{"n1", 0}, {"n2", 0}}));
}

TEST_F(AffinityTable, OwnRequiredAntiAffinityFilters) {
  cluster.PlaceOn(resident, {"n1"});
  EXPECT_EQ(ScoresOf(incoming.RequireApartFrom("resident")), kBarredFromN1);
}

TEST_F(AffinityTable, OwnPreferredAffinityAddsItsWeightForEachMatchingPod) {
  cluster.PlaceOn(Deployment("resident"), {"n1", "n1", "n2"});
  EXPECT_EQ(ScoresOf(incoming.PreferBeside("resident", 1)),
            (Scores{{"n1", 200}, {"n2", 100}, {"n3", 0}}));
}

TEST_F(AffinityTable, OwnPreferredAntiAffinitySubtracts) {
  cluster.PlaceOn(resident, {"n1"});
  EXPECT_EQ(ScoresOf(incoming.PreferApartFrom("resident", 1)), kRepelledByN1);
}

TEST_F(AffinityTable, ResidentsRequiredAffinityAddsOneAndDoesNotFilter) {
  cluster.PlaceOn(resident.RequireBeside("incoming"), {"n1"});
  cluster.PlaceOn(BarePod("yardstick").PreferBeside("incoming", 4), {"n2"});
  EXPECT_EQ(ScoresOf(incoming), (Scores{{"n1", 50}, {"n2", 200}, {"n3", 0}}));
}

TEST_F(AffinityTable, ResidentsRequiredAntiAffinityFilters) {
  cluster.PlaceOn(resident.RequireApartFrom("incoming"), {"n1"});
  EXPECT_EQ(ScoresOf(incoming), kBarredFromN1);
}

TEST_F(AffinityTable, ResidentsPreferredAffinityAdds) {
  cluster.PlaceOn(resident.PreferBeside("incoming", 1), {"n1"});
  EXPECT_EQ(ScoresOf(incoming), kDrawnToN1);
}

TEST_F(AffinityTable, ResidentsPreferredAntiAffinitySubtracts) {
  cluster.PlaceOn(resident.PreferApartFrom("incoming", 1), {"n1"});
  EXPECT_EQ(ScoresOf(incoming), kRepelledByN1);
}

TEST_F(AffinityTable, ResidentsAreIgnoredOnRequestUnlessThePodHasAPreferredTerm) {
  cluster.PlaceOn(resident.PreferBeside("incoming", 1).RequireBeside("incoming"), {"n1"});
  incoming.Spec({{"schedulerName", "ignoring"}});
  EXPECT_EQ(ScoresOf(incoming), kIndifferent);
  EXPECT_EQ(
      ScoresOf(incoming.Merge({{"metadata", {{"name", "incoming-2"}}}}).PreferBeside("nobody", 1)),
      kDrawnToN1);
}

}  // namespace
}  // namespace rebalancer::e2e
