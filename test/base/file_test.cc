#include "rebalancer/base/file.h"

#include <gmock/gmock.h>

namespace rebalancer {
namespace {

TEST(ReadFile, SaysWhyItCannot) {
  const auto failure = [](const char* path) { return MessageOf(ReadFile(path, 100).status()); };
  EXPECT_THAT(failure(REBALANCER_SOURCE_DIR "/CMakeLists.txt"), testing::HasSubstr("limit of 100"));
  EXPECT_THAT(failure(REBALANCER_SOURCE_DIR), testing::HasSubstr("Is a directory"));
  EXPECT_TRUE(absl::IsNotFound(ReadFile(REBALANCER_SOURCE_DIR "/absent", 100).status()));
}

}  // namespace
}  // namespace rebalancer
