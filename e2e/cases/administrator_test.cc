#include "cases/basic_test.h"

namespace rebalancer::e2e {
namespace {

INSTANTIATE_TEST_SUITE_P(Administrator, Basic,
                         testing::Values(Identity{.name = "administrator",
                                                  .access = &Cluster::TokenAccess}));

}  // namespace
}  // namespace rebalancer::e2e
