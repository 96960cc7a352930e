#include "rebalancer/analysis/notices.h"

#include <gmock/gmock.h>

#include "support/planning.h"

namespace rebalancer::test {
namespace {

TEST(Notices, NameOnlyTheStrategiesThatTheSchedulerUndoes) {
  Planning world;
  world.Enable("RemoveDuplicates");
  EXPECT_THAT(analysis::Notices(world.settings), testing::IsEmpty());

  world.Enable("HighNodeUtilization", "{thresholds: {cpu: 10}}");
  world.Enable("HighNodeUtilization", "{thresholds: {memory: 10}}");
  EXPECT_THAT(analysis::Notices(world.settings),
              testing::ElementsAre(testing::StartsWith("HighNodeUtilization packs")));

  world.MakeSchedulerPack();
  EXPECT_THAT(analysis::Notices(world.settings),
              testing::ElementsAre(testing::HasSubstr("against RemoveDuplicates:")));
}

}  // namespace
}  // namespace rebalancer::test
