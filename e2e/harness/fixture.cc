#include "harness/fixture.h"

namespace rebalancer::e2e {

using testing::IsEmpty;

Cluster& ClusterTest::cluster() {
  if (cluster_ == nullptr) {
    static Cluster shared;
    shared.Wipe();
    cluster_ = &shared;
  }
  return *cluster_;
}

Product& ClusterTest::product() {
  if (!product_.access) product_.access = cluster().TokenAccess();
  return product_;
}

void ClusterTest::UseOwnCluster(const ControlPlaneOptions& options) {
  own_cluster_ = std::make_unique<Cluster>(options);
  cluster_ = own_cluster_.get();
  product_.access.reset();
}

int ClusterTest::RunFourTimes() {
  cluster().Settle();
  const int before = cluster().Evictions();
  int after_first = 0;
  for (int run = 1; run <= 4; ++run) {
    const Json report = product().Run();
    cluster().Settle();
    if (run == 1) {
      after_first = cluster().Evictions();
    } else {
      EXPECT_EQ(cluster().Evictions(), after_first) << "run " << run << ": " << report.dump(2);
    }
  }
  for (const AuditedRequest& write : cluster().audit().Writes()) {
    EXPECT_NE(write.resource, "pods") << write.verb << " " << write.name;
    if (write.resource == "pods/eviction") {
      EXPECT_NE(Field(write.body, "/deleteOptions/preconditions/uid"), "") << write.name;
    }
  }
  EXPECT_THAT(cluster().kubelet().History().Preempted(), IsEmpty());
  return cluster().Evictions() - before;
}

void ClusterTest::ExpectNoMoves() {
  cluster().Settle();
  const Json plan = product().Plan();
  EXPECT_TRUE(plan.at("moves").empty()) << plan.dump(2);
  EXPECT_EQ(RunFourTimes(), 0);
}

void ClusterTest::ExpectHeld(const std::string& workload, const std::set<std::string>& reasons) {
  ExpectNoMoves();
  const Json plan = product().Plan();
  EXPECT_THAT(HeldReasons(plan, workload),
              testing::AllOf(testing::Not(IsEmpty()), testing::IsSubsetOf(reasons)))
      << plan.dump(2);
}

}  // namespace rebalancer::e2e
