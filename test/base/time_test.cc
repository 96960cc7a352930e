#include "rebalancer/base/time.h"

#include <gtest/gtest.h>

namespace rebalancer {
namespace {

using namespace std::chrono_literals;

TEST(Time, OffsetsAndFractionsBecomeWholeUtcSeconds) {
  EXPECT_EQ(FormatTime(*ParseTime("2026-03-01T13:00:00.75+01:00")), "2026-03-01T12:00:00Z");
}

TEST(Time, RefusesWhatIsNotATimestamp) {
  EXPECT_FALSE(ParseTime("yesterday"));
  EXPECT_FALSE(ParseTime("infinite-future"));
}

TEST(Duration, ReadsGoNotation) {
  EXPECT_EQ(ParseDuration("1h30m"), 90min);
  EXPECT_EQ(ParseDuration("250ms"), 250ms);
  EXPECT_FALSE(ParseDuration("5"));
  EXPECT_FALSE(ParseDuration("inf"));
}

}  // namespace
}  // namespace rebalancer
