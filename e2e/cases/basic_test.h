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
  // Given the binary, returns a program to call in its place.
  std::function<std::string(const std::string&)> launcher;
};

inline void PrintTo(const Identity& identity, std::ostream* out) { *out << identity.name; }

// The cases that must come out right whatever the product may read. To run them as somebody else:
//   INSTANTIATE_TEST_SUITE_P(Name, Basic, testing::Values(Identity{...}));
class Basic : public ClusterTest, public testing::WithParamInterface<Identity> {
 protected:
  void SetUp() override;
  void TearDown() override;

 private:
  const std::string binary_ = Product().CommandFor({}).argv[0];
};

}  // namespace rebalancer::e2e
