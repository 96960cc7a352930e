#pragma once

#include <string>

#include "harness/fixture.h"
#include "harness/steering.h"

namespace rebalancer::e2e {

// The product runs as the shipped account, with steering installed and on.
class Steered : public ClusterTest {
 protected:
  void SetUp() override {
    product().access = InstallSteering(cluster());
    product().policy = CorePolicy({}, kSteer);
  }

  // Left to itself, the scheduler would take n3, which has only just joined, and not n2.
  void AddNodesThatNeedSteering() {
    cluster().AddNodes(3);
    cluster().Occupy("n2", "4");
    cluster().Update(Node("n3").ReadySince(Now()));
  }

  // Every pod is bound and Ready, and no PodMove is left.
  void ExpectAtRest() {
    cluster().Settle();
    EXPECT_THAT(cluster().Pending(), testing::IsEmpty());
    EXPECT_EQ(cluster().api().List(kPodMovesPath), Json::array());
  }

  int Nominations() {
    return static_cast<int>(
        std::ranges::count(cluster().audit().Writes(), "pods/status", &AuditedRequest::resource));
  }

  static constexpr const char* kSteer = "rebalancer: {steer: true}";
};

}  // namespace rebalancer::e2e
