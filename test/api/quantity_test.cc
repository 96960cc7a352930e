#include "rebalancer/api/quantity.h"

#include <gtest/gtest.h>

namespace rebalancer::api {
namespace {

TEST(Quantity, ReadsEverySpellingAndRoundsUp) {
  const std::vector<std::pair<std::string, int64_t>> cases = {
      {"100m", 100},
      {"+2", 2000},
      {"-.5", -500},
      {"5.", 5000},
      {"1.5Gi", 1610612736000},
      {"12e6", 12000000000},
      {"1E+2", 100000},
      {"1e-3", 1},
      {"2k", 2000000},
      {"1001u", 2},
      {"1n", 1},
      {"0e999999999", 0},
      {"1e-999999999", 1},
      {"1.0000000000000000000000001", 1001},
      {"1E", Quantity::kMaxMilli},
      {"8Ei", Quantity::kMaxMilli},
      {"1e9999999999", Quantity::kMaxMilli}};
  for (const auto& [text, milli] : cases) EXPECT_EQ(ParseQuantity(text), Quantity{milli}) << text;
}

TEST(Quantity, RefusesOtherText) {
  for (const char* text :
       {"", ".", "Gi", "1K", "1ki", "1GB", "1 Gi", "1.2.3", "1e", "1e+-2", "--1"}) {
    EXPECT_FALSE(ParseQuantity(text)) << text;
  }
}

TEST(Quantity, KeepsTheUsualSpellings) {
  for (const char* text : {"0", "250m", "1500m", "2", "110", "1k", "512Mi", "16Gi", "5G", "-1Ki"}) {
    EXPECT_EQ(FormatQuantity(*ParseQuantity(text)), text);
  }
}

}  // namespace
}  // namespace rebalancer::api
