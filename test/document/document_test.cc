#include "rebalancer/document/document.h"

#include <gmock/gmock.h>

#include "rebalancer/document/nearest_name.h"

namespace rebalancer::document {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::Pair;

Document Read(std::string_view text) { return Document::Parse(text, "f").value(); }
std::string Refusal(std::string_view text) {
  return MessageOf(Document::Parse(text, "f").status());
}
std::string Errors(const Document& document) { return MessageOf(document.status()); }

std::string Utf16(std::string_view ascii) {
  std::string wide = "\xFF\xFE";
  for (const char c : ascii) wide += {c, '\0'};
  return wide;
}

TEST(Document, ReadsTheSameHoweverItWasSaved) {
  for (const std::string& text : std::vector<std::string>{
           "a: 1\nb:\n- x\n", "a: 1\r\nb:\r\n- x\r\n", "a: 1\rb:\r- x\r", "\uFEFFa: 1\nb: [x]",
           "---\n# nothing\n---\na: 1 \t\nb:\t[x]\n...\n", "{\n\t\"a\": 1,\n\t\"b\": [\"x\"]\n}\n",
           "\xEF\xBB\xBF{\"a\": 1.0, \"b\": [\"\\u0078\"]}", "{a: 1, b: [x,]}",
           "a: 1\n\t\nb:\n- x\n\t\n", Utf16("a: 1\r\nb: [x]\r\n"),
           Utf16("{\r\n\t\"a\": 1,\r\n\t\"b\": [\"x\"]\r\n}")}) {
    SCOPED_TRACE(Quote(text));
    ASSERT_EQ(Refusal(text), "");
    const Document document = Read(text);
    EXPECT_EQ(document.Root()["a"].Int(), 1);
    EXPECT_THAT(document.Root()["b"].Strings(), ElementsAre("x"));
    EXPECT_EQ(Errors(document), "");
  }
}

TEST(Document, TypesScalarsAsYaml11Does) {
  const Value root =
      Read(
          "{a: yes, b: Off, c: 0x10, d: 1_000, e: -010, f: 1e3, g: 1.2.3, h: ~, i: 'null', "
          "j: !!str 5, k: 0, l: 5m, m: .5}")
          .Root();
  EXPECT_EQ(root["a"].Bool(), true);
  EXPECT_EQ(root["b"].Bool(), false);
  EXPECT_EQ(root["c"].Int(), 16);
  EXPECT_EQ(root["d"].Int(), 1000);
  EXPECT_EQ(root["e"].Int(), -8);
  EXPECT_EQ(root["f"].Int(), 1000);
  EXPECT_EQ(root["g"].String(), "1.2.3");
  EXPECT_FALSE(root["h"].IsPresent());
  EXPECT_EQ(root["i"].String(), "null");
  EXPECT_EQ(root["j"].String(), "5");
  EXPECT_EQ(root["k"].Int(), 0);
  EXPECT_EQ(root["l"].Duration(), std::chrono::minutes(5));
  EXPECT_EQ(root["m"].Double(), 0.5);
}

TEST(Document, OwnKeysWinOverMergedOnesAndEarlierSourcesOverLater) {
  const Document document =
      Read("p: &p {a: p, b: p}\nq: &q {b: q, c: q}\nr:\n  a: r\n  <<: [*p, *q]\n");
  EXPECT_THAT(document.Root()["r"].StringMap(),
              ElementsAre(Pair("a", "r"), Pair("b", "p"), Pair("c", "q")));
  EXPECT_THAT(document.Warnings(), IsEmpty());
}

TEST(Document, LastOfTwoEqualKeysWinsWithAWarning) {
  for (const char* text : {"a: 1\na: 2", "{\"a\": 1,\n\"a\": 2}"}) {
    const Document document = Read(text);
    EXPECT_EQ(document.Root()["a"].Int(), 2);
    EXPECT_THAT(document.Warnings(),
                ElementsAre("f:1: \"a\" is ignored here, because it is set again on line 2"));
  }
}

TEST(Document, HoldsSeveralDocuments) {
  const std::vector<Value> roots = Read("a: 1\n---\n---\na: 2\n").Roots();
  ASSERT_EQ(roots.size(), 2);
  EXPECT_EQ(roots[1]["a"].Where(), "f:4: a");
  EXPECT_FALSE(Read("# nothing\n").Root().IsPresent());
}

TEST(Document, RefusesBrokenSyntaxWithItsLine) {
  EXPECT_THAT(Refusal("a: 1\nb: c: d\n"), HasSubstr("f:2: not valid YAML"));
  EXPECT_THAT(Refusal("{\n\"a\": [1,\n"), HasSubstr("f:3: not valid JSON"));
  EXPECT_THAT(Refusal("a: {{ .Values.a }}"), HasSubstr("template"));
  for (const char* text : {",", "a: *nowhere", "a: &a [*a]", "a: {<<: 1}", "a: \"open\nb: 1\n",
                           "a: 'open\nb: 1\n", "a:\n\tb: 1\n", "a: [1\n"}) {
    EXPECT_THAT(Refusal(text), HasSubstr("f:")) << text;
  }
}

TEST(Document, RefusesInputPastItsLimits) {
  EXPECT_THAT(Refusal(std::string(kMaxFileBytes + 1, ' ')), HasSubstr("larger than the limit"));
  EXPECT_THAT(Refusal(std::string(100000, '[')), HasSubstr("nested deeper"));
  EXPECT_THAT(Refusal("a: " + std::string(100000, '[')), HasSubstr("nested deeper"));
  EXPECT_THAT(Refusal("a: " + std::string(kMaxSeparators + 1, '[')), HasSubstr("brackets than"));
  std::string bomb = "a: &a [x]\n";
  for (int i = 0; i < 30; ++i) bomb += "a: &b [*a, *a, *a]\nb: &a [*b, *b, *b]\n";
  EXPECT_THAT(Refusal(bomb), HasSubstr("aliases expand"));
}

TEST(Value, ReportsEveryMistakeAtOnceInFileOrder) {
  const Document document = Read("a: \"20\"\nb: true\nc: [x, ~]\nd: 101\ne: 5\nf: 7\ng: Sotf\n");
  const Value root = document.Root();
  constexpr Choice<int> kModes[] = {{"Hard", 1}, {"Soft", 2}};
  EXPECT_EQ(root["g"].Enum(kModes), std::nullopt);
  EXPECT_EQ(root["a"].Int(), std::nullopt);
  root["b"].String();
  root["c"].Strings();
  root["d"].Int(0, 100);
  root["e"].Duration();
  root["f"]["x"].Required();
  root["f"]["y"].Bool();
  root["h"].Required();
  EXPECT_EQ(Errors(document),
            "f:1: a: expected a whole number, found the string \"20\"; remove the quotes\n"
            "f:1: h: a value is required\n"
            "f:2: b: expected a string, found true; put it in quotes\n"
            "f:3: c[1]: expected a string, found nothing\n"
            "f:4: d: expected a number from 0 to 100, found 101\n"
            "f:5: e: expected a duration such as 90s or 1h30m, found 5\n"
            "f:6: f: expected a mapping, found 7\n"
            "f:7: g: expected a known name, found the string \"Sotf\"; did you mean \"Soft\"?");
  EXPECT_EQ(Read("Soft").Root().Enum(kModes), 2);
}

TEST(Value, TreatsUnknownKeysAsEachLevelAsks) {
  const Document document =
      Read("colour: red\nmaxPod: 1\nargs:\n  rules:\n  - kee: x\n  labels: {any: thing}\n");
  const Value root = document.Root();
  root["maxPods"].Int();
  for (const Value& rule : root["args"]["rules"].Items()) rule["key"].String();
  root["args"]["labels"].StringMap();
  root["args"].CheckKeys(UnknownKeys::kRefuse);
  root.CheckKeys(UnknownKeys::kWarn, {"maxPods"});
  EXPECT_EQ(Errors(document),
            "f:2: maxPod: unknown key; did you mean \"maxPods\"?\n"
            "f:5: args.rules[0].kee: unknown key; did you mean \"key\"?");
  EXPECT_THAT(document.Warnings(),
              ElementsAre("f:1: colour: unknown key; valid keys are args, maxPods"));
}

TEST(Value, KeepsALabelThatHasNoValue) {
  EXPECT_THAT(Read("tier:\n").Root().StringMap(), ElementsAre(Pair("tier", "")));
}

TEST(Value, ReportsAnEmbeddedDocumentAtTheLinesOfTheFile) {
  const Document document = Read("data:\n  policy.yaml: |\n    a: 1\n    b: x\n");
  document.Root()["data"]["policy.yaml"].Embedded()["b"].Int();
  EXPECT_THAT(Errors(document), HasSubstr("f:4: b: expected"));
}

TEST(Value, NeverQuotesASecretDocument) {
  const Document document = Document::Parse("a: hunter2\nb: 4242", "f", Secrecy::kSecret).value();
  document.Root()["a"].Int();
  document.Root()["b"].String();
  EXPECT_THAT(Errors(document), HasSubstr("f:2: b: expected a string"));
  EXPECT_THAT(Errors(document), Not(testing::ContainsRegex("hunter2|4242")));
}

TEST(Describe, ListsWhatAParserCanAskFor) {
  const Schema schema = Describe([](const Value& root) {
    if (!root["rules"].IsPresent()) return;
    for (const Value& rule : root["rules"].Items()) {
      rule["mode"].Required().OneOf({"Hard"});
      rule["labels"].StringMap();
    }
  });
  EXPECT_EQ(schema, (Schema{{"rules", {Type::kList}},
                            {"rules[]", {Type::kMap}},
                            {"rules[].mode", {Type::kString, true, {"Hard"}}},
                            {"rules[].labels", {Type::kMap}},
                            {"rules[].labels.*", {Type::kString}}}));
}

TEST(NearestName, FindsSlipsButNotStrangers) {
  const std::vector<std::string_view> names = {"maxSkew", "nodeFit", "nodeSelector"};
  EXPECT_EQ(NearestName("max_skew", names), "maxSkew");
  EXPECT_EQ(NearestName("nodeSelcetors", names), "nodeSelector");
  EXPECT_EQ(NearestName("replicas", names), std::nullopt);
}

}  // namespace
}  // namespace rebalancer::document
