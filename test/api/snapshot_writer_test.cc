#include <array>
#include <random>

#include "../../src/api/field.h"
#include "api/helpers.h"
#include "rebalancer/api/annotations.h"

namespace rebalancer::api {
namespace {

constexpr std::array kFormats = {SnapshotFormat::kJson, SnapshotFormat::kYaml};

// Walks the field table, so a new row is covered without a change here.
class RandomObjects {
 public:
  explicit RandomObjects(uint64_t seed) : random_(seed) {}

  Object Next(Kind kind) {
    Object object = BlankObject(kind);
    Fill(TableOf(kind), StructOf(object));
    std::visit([](auto& typed) { typed.metadata.name += 'x'; }, object);
    return object;
  }

 private:
  std::string Text() {
    constexpr std::array kTexts = {"",
                                   "web",
                                   "null",
                                   "~",
                                   "<<",
                                   "No",
                                   "007",
                                   "1e3",
                                   "a: b",
                                   "a #b",
                                   " a ",
                                   "a\n---\n",
                                   "\"\\\t\x01",
                                   "é☸\u2028",
                                   "*a",
                                   "kind",
                                   "\n==== START logs for a\n"};
    return kTexts[random_() % kTexts.size()];
  }

  int64_t Number() {
    return random_() % 3 == 0 ? 0 : static_cast<int64_t>(random_()) >> (2 + random_() % 62);
  }

  void Fill(const Field& field, void* value) {
    switch (field.shape) {
      case Shape::kString:
        *static_cast<std::string*>(value) = Text();
        break;
      case Shape::kBool:
      case Shape::kOwnsNodeName:
        *static_cast<bool*>(value) = random_() % 2 == 0;
        break;
      case Shape::kInt32:
        *static_cast<int32_t*>(value) = static_cast<int32_t>(Number());
        break;
      case Shape::kInt64:
        *static_cast<int64_t*>(value) = Number();
        break;
      case Shape::kEnum: {
        const size_t pick = random_() % (field.enumerators.size() + 1);
        field.SetEnum(value, pick == 0 ? "FromTheFuture" : field.enumerators[pick - 1].second);
        break;
      }
      case Shape::kTime:
        *static_cast<Time*>(value) = ClampTime(Number());
        break;
      case Shape::kCountOrPercent:
        *static_cast<CountOrPercent*>(value) = {static_cast<int32_t>(random_() % 200),
                                                static_cast<CountOrPercent::Unit>(random_() % 2)};
        break;
      case Shape::kStringMap:
        while (random_() % 2 == 0) EntryOf(*static_cast<StringMap*>(value), Text()) = Text();
        break;
      case Shape::kAnnotations:
        EntryOf(*static_cast<StringMap*>(value),
                annotation::kAll[random_() % annotation::kAll.size()]) = Text();
        break;
      case Shape::kResourceList:
        while (random_() % 2 == 0) EntryOf(*static_cast<ResourceList*>(value), Text()) = {Number()};
        break;
      case Shape::kMessage:
        for (const Field& child : field.children) FillMember(child, child.MemberOf(value));
    }
  }

  void FillMember(const Field& field, void* member) {
    if (!field.written || random_() % 5 == 0) return;
    if (field.holder == nullptr) return Fill(field, member);
    do {
      Fill(field, field.holder->add(member));
      if (field.prune != nullptr) field.prune(member);
    } while (field.holder->repeated && random_() % 3 == 0);
  }

  std::mt19937_64 random_;
};

TEST(SnapshotWriter, RandomObjectsReadBackExactly) {
  const Origin origin = {
      "prod: eu", ParseTime("2026-03-01T12:00:00Z"), "v1.34.3", {Kind::kCsiNode}};
  for (uint64_t seed = 0; seed < 40; ++seed) {
    RandomObjects random(seed);
    std::vector<Object> objects;
    for (const KindInfo& info : AllKinds()) objects.push_back(random.Next(info.kind));
    for (const SnapshotFormat format : kFormats) {
      std::vector<Object> read;
      const Result<SnapshotSummary> summary =
          ReadSnapshotText(SnapshotOf(objects, format, origin), AppendTo(read));
      ASSERT_TRUE(summary.ok()) << summary.status();
      ASSERT_TRUE(read == objects) << "seed " << seed;
      EXPECT_EQ(summary->origin, origin);
      EXPECT_TRUE(summary->own_snapshot);
    }
  }
}

TEST(SnapshotWriter, KeepsNothingThatWeDoNotRead) {
  const std::string source = TestData("replies/lists.json");
  const std::string snapshot = SnapshotOf(ObjectsIn(source), SnapshotFormat::kJson);
  for (const char* text : {"secret-", "resourceVersion", "containerPort", "\"manager\""}) {
    EXPECT_THAT(source, testing::HasSubstr(text));
    EXPECT_THAT(snapshot, testing::Not(testing::HasSubstr(text)));
  }
}

TEST(SnapshotWriter, ASnapshotCutAnywhereIsRefused) {
  const std::vector<Object> objects = ObjectsIn(TestData("every_field.yaml"));
  for (const SnapshotFormat format : kFormats) {
    const std::string text = SnapshotOf({objects[0], objects[1], objects[2]}, format);
    for (size_t size = 0; size < text.size() - 1; ++size) {
      ASSERT_NE(ErrorIn(text.substr(0, size)), "") << text.substr(0, size);
    }
    EXPECT_THAT(ErrorIn(text.substr(0, text.find("7910m") + 2)), testing::HasSubstr("cut off"));
  }
}

TEST(SnapshotWriter, ReportsAFailedWrite) {
  for (const SnapshotFormat format : kFormats) {
    std::ofstream full("/dev/full");
    EXPECT_EQ(MessageOf(SnapshotWriter(full, format).Finish({})), "could not write the snapshot");
  }
}

}  // namespace
}  // namespace rebalancer::api
