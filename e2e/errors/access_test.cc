#include "errors/movable.h"
#include "harness/files.h"

namespace rebalancer::e2e {
namespace {

using Reading = MovableTest;

TEST_F(Reading, WorksWithAClientCertificate) {
  product().access = cluster().CertificateAccess();

  EXPECT_EQ(RunFourTimes(), 1);
  EXPECT_EQ(cluster().PerNode("web"), (Counts{1, 1}));
}

TEST_F(Reading, ASnapshotGivesTheLivePlanAndNeitherWrites) {
  cluster().AddNodes(1, "b");
  cluster().Add(Service("web"));
  cluster().Add(MinAvailable("guarded", "100%"));
  cluster().Place(Deployment("guarded"), {0, 3, 0});
  cluster().AddVolume("data-db-0", "a");
  cluster().AddVolume("data-db-1", "a");
  cluster().Place(StatefulSetWithClaims("db").SoftSpread(kZoneKey), {1, 1, 0});

  const Json live = product().Plan();
  const Outcome snapshot = Product{.access = product().access}.Call({"snapshot"});
  ASSERT_EQ(snapshot.exit_code, 0) << snapshot.err;
  const Json offline = Product{.policy = product().policy}.Plan(
      {"--snapshot", ScratchFile("snapshot.json", snapshot.out)});

  EXPECT_FALSE(live.at("moves").empty());
  EXPECT_FALSE(live.at("held").empty());
  EXPECT_EQ(offline.at("moves"), live.at("moves"));
  EXPECT_EQ(offline.at("held"), live.at("held"));
  EXPECT_EQ(snapshot.json().at("kind"), "List");
  EXPECT_THAT(snapshot.out, testing::Not(testing::HasSubstr(product().access->token)));
  EXPECT_THAT(cluster().audit().Writes(), testing::IsEmpty());
}

}  // namespace
}  // namespace rebalancer::e2e
