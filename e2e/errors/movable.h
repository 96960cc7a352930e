#pragma once

#include "harness/fixture.h"

namespace rebalancer::e2e {

// A cluster in which a working run evicts one pod, so that "evicts nothing" means something.
class MovableTest : public ClusterTest {
 protected:
  void SetUp() override {
    cluster().AddNodes(2);
    cluster().Place(Deployment("web"), {2, 0});
  }
};

}  // namespace rebalancer::e2e
