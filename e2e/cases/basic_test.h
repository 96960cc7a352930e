#pragma once

#include <functional>
#include <ostream>
#include <string>

#include "harness/fixture.h"

namespace rebalancer::e2e {

// Who the product runs as.
struct Identity {
  std::string name;
  std::function<Access(Cluster&)> access;
  bool reads_volumes = true;
};

inline void PrintTo(const Identity& identity, std::ostream* out) { *out << identity.name; }

// The cases that must come out right whatever the product may read. To run them as somebody else:
//   INSTANTIATE_TEST_SUITE_P(Name, Basic, testing::Values(Identity{...}));
class Basic : public ClusterTest, public testing::WithParamInterface<Identity> {
 protected:
  void SetUp() override { product().access = GetParam().access(cluster()); }
};

}  // namespace rebalancer::e2e
