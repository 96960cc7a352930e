#include "rebalancer/api/protobuf.h"

#include "api/helpers.h"

namespace rebalancer::api {
namespace {

using testing::HasSubstr;

Result<ListMeta> DecodeInChunks(Kind kind, std::string_view body, size_t chunk_size,
                                std::vector<Object>& objects) {
  ListDecoder decoder(kind, AppendTo(objects));
  for (size_t at = 0; at < body.size(); at += chunk_size) {
    RETURN_IF_ERROR(decoder.Feed(std::string(body.substr(at, chunk_size))));
  }
  return decoder.Finish();
}

std::string ListError(Kind kind, std::string_view body) {
  std::vector<Object> objects;
  return MessageOf(DecodeInChunks(kind, body, 4096, objects).status());
}

std::vector<WatchEvent> ServiceEvents(const std::string& stream) {
  std::vector<WatchEvent> events;
  WatchDecoder decoder(Kind::kService, [&](WatchEvent&& event) { events.push_back(event); });
  for (const char byte : stream) EXPECT_TRUE(decoder.Feed({&byte, 1}).ok());
  EXPECT_TRUE(decoder.Finish().ok());
  return events;
}

TEST(Protobuf, EveryKindDecodesAsItsJsonDoesInChunksOfAnySize) {
  const std::vector<Object> all = ObjectsIn(TestData("replies/lists.json"));
  for (const KindInfo& info : AllKinds()) {
    std::vector<Object> expected = all;
    std::erase_if(expected, [&](const Object& object) { return KindOf(object) != info.kind; });
    ASSERT_FALSE(expected.empty()) << info.name;
    const std::string body = TestData("replies/" + std::string(info.resource) + ".pb");
    for (const size_t chunk_size : {1, 2, 3, 7, 100, 4096, 1 << 20}) {
      std::vector<Object> objects;
      const Result<ListMeta> meta = DecodeInChunks(info.kind, body, chunk_size, objects);
      ASSERT_TRUE(meta.ok()) << meta.status();
      EXPECT_NE(meta->resource_version, "");
      EXPECT_EQ(meta->continue_token, "");
      ASSERT_TRUE(objects == expected) << SnapshotOf(objects, SnapshotFormat::kJson)
                                       << SnapshotOf(expected, SnapshotFormat::kJson);
    }
  }
}

TEST(Protobuf, APageGivesItsContinueToken) {
  std::vector<Object> objects;
  const std::string body = TestData("replies/pods_first_page.pb");
  EXPECT_NE(DecodeInChunks(Kind::kPod, body, 512, objects).value().continue_token, "");
  EXPECT_EQ(objects.size(), 1);
}

TEST(Protobuf, AListCutAnywhereIsAnError) {
  const std::string body = TestData("replies/persistentvolumes.pb");
  // Two empty fields follow the list.
  for (size_t size = 0; size < body.size() - 4; ++size) {
    ASSERT_THAT(ListError(Kind::kPersistentVolume, body.substr(0, size)), HasSubstr("cut off"));
  }
}

TEST(Protobuf, ErrorsSayWhatIsWrongAndWhere) {
  std::string body = TestData("replies/nodes.pb");
  EXPECT_THAT(ListError(Kind::kPod, body), HasSubstr(R"(expected a PodList, got "NodeList")"));
  EXPECT_THAT(ListError(Kind::kPod, "<html>"), HasSubstr("not Kubernetes protobuf"));
  EXPECT_THAT(ListError(Kind::kPod, std::string("k8s\0\x0a\xff\xff\xff\x7f", 9)),
              HasSubstr("larger than 16 MiB"));
  body.replace(body.rfind("7910m"), 5, "7910x");
  EXPECT_THAT(
      ListError(Kind::kNode, body),
      testing::ContainsRegex(R"(at byte [0-9]+: Node "fields": status.allocatable: .*7910x)"));
}

TEST(Protobuf, DecodesOneObjectAndARefusal) {
  const Result<Object> pod = DecodeObject(Kind::kPod, TestData("replies/pod.pb"));
  EXPECT_EQ(std::get<Pod>(pod.value()).spec.scheduling_gates.at(0).name, "example.com/wait");
  EXPECT_FALSE(DecodeObject(Kind::kPod, TestData("replies/status.pb")).ok());

  const ServerStatus status = DecodeServerStatus(TestData("replies/status.pb")).value();
  EXPECT_EQ(status.code, 422);
  EXPECT_EQ(status.reason, "Invalid");
  EXPECT_THAT(status.message, HasSubstr("is invalid"));
  EXPECT_EQ(status.causes.at(0),
            (StatusCause{"FieldValueRequired", "Required value", "spec.containers"}));
}

TEST(Protobuf, DecodesEveryWatchEvent) {
  const std::vector<WatchEvent> events = ServiceEvents(TestData("replies/watch.pb"));
  ASSERT_GE(events.size(), 4);
  EXPECT_EQ(std::get<ObjectChange>(events[0]).type, ObjectChange::Type::kAdded);
  const auto& modified = std::get<ObjectChange>(events[1]);
  EXPECT_EQ(modified.type, ObjectChange::Type::kModified);
  EXPECT_EQ(std::get<Service>(modified.object).selector, (StringMap{{"a", "b"}}));
  EXPECT_EQ(std::get<ObjectChange>(events[2]).type, ObjectChange::Type::kDeleted);
  EXPECT_NE(std::get<Bookmark>(events[3]).resource_version, "");

  const std::vector<WatchEvent> expired = ServiceEvents(TestData("replies/watch_expired.pb"));
  EXPECT_EQ(std::get<ServerStatus>(expired.at(0)).code, 410);
}

TEST(Protobuf, AWatchThatEndsInsideAnEventIsAnError) {
  WatchDecoder decoder(Kind::kService, [](WatchEvent&&) { ADD_FAILURE(); });
  EXPECT_TRUE(decoder.Feed(TestData("replies/watch.pb").substr(0, 20)).ok());
  EXPECT_THAT(MessageOf(decoder.Finish()), HasSubstr("cut off"));
}

}  // namespace
}  // namespace rebalancer::api
