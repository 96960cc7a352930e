#include "rebalancer/cli/json_log.h"

#include <gtest/gtest.h>

namespace rebalancer::cli {
namespace {

std::string Logged(std::string_view text, bool is_error = false) {
  return FormatJsonLog(
      {.milliseconds = 1.5, .caller = "a.cc:7", .is_error = is_error, .text = text});
}

TEST(JsonLog, KeysBecomeFields) {
  EXPECT_EQ(
      Logged(R"("Evicted pod" pod="shop/web-1" reason="a \"b\" c=d\n" tries=2 dry=true id="7")"),
      R"({"ts":1.5,"caller":"a.cc:7","v":0,"msg":"Evicted pod",)"
      R"("pod":{"name":"web-1","namespace":"shop"},"reason":"a \"b\" c=d\n",)"
      R"("tries":2,"dry":true,"id":"7"})");
}

TEST(JsonLog, OtherTextIsTheMessage) {
  EXPECT_EQ(Logged("plain a=b"), R"({"ts":1.5,"caller":"a.cc:7","v":0,"msg":"plain a=b"})");
  EXPECT_EQ(Logged(R"("x" is bad)"), R"({"ts":1.5,"caller":"a.cc:7","v":0,"msg":"\"x\" is bad"})");
  EXPECT_EQ(Logged(R"("cut\)"), R"({"ts":1.5,"caller":"a.cc:7","v":0,"msg":"\"cut\\"})");
}

TEST(JsonLog, AnErrorHasNoLevel) {
  EXPECT_EQ(Logged(R"("Failed" err="no")", true),
            R"({"ts":1.5,"caller":"a.cc:7","msg":"Failed","err":"no"})");
}

}  // namespace
}  // namespace rebalancer::cli
