#include <gmock/gmock.h>

#include "rebalancer/api/selector_parser.h"

namespace rebalancer::api {
namespace {

using enum SelectorOperator;

TEST(Selector, ParsesMatchesAndFormatsEachOperator) {
  const StringMap labels = {{"app", "web"}, {"blank", ""}, {"cores", "8"}};
  const std::vector<std::pair<std::string, bool>> cases = {{"", true},
                                                           {"app=web", true},
                                                           {"app == db", false},
                                                           {"app!=web", false},
                                                           {"x!=y", true},
                                                           {"app in (db, web)", true},
                                                           {"app notin(db,web)", false},
                                                           {"x notin (y)", true},
                                                           {"app", true},
                                                           {"! a, ! b", true},
                                                           {"!app", false},
                                                           {"blank=,app", true},
                                                           {"x=", false},
                                                           {"cores>7", true},
                                                           {"cores<8", false},
                                                           {"app>1", false},
                                                           {"in in (in)", false},
                                                           {"example.com/x", false}};
  for (const auto& [text, matches] : cases) {
    const Result<LabelSelector> selector = ParseSelector(text);
    ASSERT_TRUE(selector.ok()) << selector.status();
    EXPECT_EQ(Matches(*selector, labels), matches) << text;
    EXPECT_EQ(ParseSelector(FormatSelector(*selector)).value(), *selector) << text;
  }
}

TEST(Selector, RefusesBadGrammar) {
  for (const char* text : {",", "a,", "a b", "a in b", "a in (b", "!a=b", "a>x", "a=b=c", "a=-b",
                           "A.com/b", "a/b/c", "a..b/c", "=b"}) {
    EXPECT_FALSE(ParseSelector(text).ok()) << text;
  }
  EXPECT_EQ(MessageOf(ParseSelector("a in b").status()),
            R"(selector "a in b": expected an opening parenthesis at "b")");
}

TEST(Selector, ValidatesObjects) {
  EXPECT_TRUE(Validate({{{"a", ""}}, {{"b", kIn, {"c"}}, {"d", kExists}}}).ok());
  EXPECT_FALSE(Validate({{{"a", "b c"}}, {}}).ok());
  for (const Requirement& bad : std::vector<Requirement>{{"a", kNotIn},
                                                         {"a", kExists, {"b"}},
                                                         {"a", kGt, {"1"}},
                                                         {"a", kUnknown},
                                                         {"", kExists}}) {
    EXPECT_THAT(MessageOf(Validate({{}, {bad}})), testing::StartsWith("matchExpressions[0]: "));
    EXPECT_FALSE(Matches(bad, {{"a", "b"}}));
  }
}

TEST(Selector, NodeTermsAreAlternativesAndAnEmptyOneMatchesNothing) {
  const NodeSelectorTerm named = {.match_fields = {{"metadata.name", kIn, {"n1"}}}};
  EXPECT_FALSE(Matches(NodeSelector{}, {}, "n1"));
  EXPECT_TRUE(Matches(NodeSelector{{NodeSelectorTerm{}, named}}, {}, "n1"));
  EXPECT_FALSE(Matches(NodeSelector{{NodeSelectorTerm{}, named}}, {}, "n2"));
}

}  // namespace
}  // namespace rebalancer::api
