#include "rebalancer/base/json_writer.h"

#include <cmath>
#include <vector>

#include <gtest/gtest.h>

namespace rebalancer {
namespace {

TEST(JsonWriter, EscapesTextAndKeepsTypesApart) {
  JsonWriter json;
  json.BeginObject().Field("text", "a\"\n").Field("empty", std::string_view()).Field("flag", true);
  json.Field("count", size_t{3}).ArrayField("ratios", std::vector<double>{0.5, NAN}).End();
  EXPECT_EQ(json.Text(),
            R"({"text":"a\"\n","empty":"","flag":true,"count":3,"ratios":[0.5,null]})");
}

TEST(JsonWriter, IndentsByTwo) {
  JsonWriter json(JsonWriter::Layout::kIndented);
  EXPECT_EQ(json.BeginObject().Field("a", 1).End().Text(), "{\n  \"a\": 1\n}");
}

}  // namespace
}  // namespace rebalancer
