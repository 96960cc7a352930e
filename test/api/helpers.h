#pragma once

#include <algorithm>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "rebalancer/api/snapshot_reader.h"
#include "rebalancer/api/snapshot_writer.h"

namespace rebalancer::api {

// data/replies holds what kube-apiserver 1.34.3 answered once it had been given the objects of
// data/every_field.yaml: each list as protobuf, the same lists as JSON, two watches and a refusal.
inline std::string TestData(const std::string& name) {
  std::ostringstream text;
  text << std::ifstream(REBALANCER_SOURCE_DIR "/test/api/data/" + name, std::ios::binary).rdbuf();
  return text.str();
}

inline ObjectSink AppendTo(std::vector<Object>& objects) {
  return [&objects](Object&& object) { objects.push_back(std::move(object)); };
}

inline std::vector<Object> ObjectsIn(std::string_view text) {
  std::vector<Object> objects;
  EXPECT_EQ(MessageOf(ReadSnapshotText(text, AppendTo(objects)).status()), "");
  return objects;
}

inline std::string ErrorIn(std::string_view text) {
  return MessageOf(ReadSnapshotText(text, [](Object&&) {}).status());
}

inline std::string SnapshotOf(const std::vector<Object>& objects, SnapshotFormat format,
                              const Origin& origin = {}) {
  std::ostringstream out;
  SnapshotWriter writer(out, format);
  for (const Object& object : objects) writer.Write(object);
  EXPECT_TRUE(writer.Finish(origin).ok());
  return out.str();
}

template <typename T>
T ObjectNamed(const std::vector<Object>& objects, std::string_view name) {
  for (const Object& object : objects) {
    const T* typed = std::get_if<T>(&object);
    if (typed != nullptr && typed->metadata.name == name) return *typed;
  }
  ADD_FAILURE() << "no object named " << name;
  return {};
}

}  // namespace rebalancer::api
