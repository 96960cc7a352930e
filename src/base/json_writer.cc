#include "rebalancer/base/json_writer.h"

#include <cmath>
#include <vector>

#include <rapidjson/prettywriter.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

namespace rebalancer {

struct JsonWriter::Impl {
  enum class Container { kObject, kArray };

  // RapidJSON's two writers share method names but no virtual interface.
  void Write(const auto& write) {
    if (layout == Layout::kCompact) {
      write(compact);
    } else {
      write(indented);
    }
  }

  Layout layout = Layout::kCompact;
  rapidjson::StringBuffer buffer;
  rapidjson::Writer<rapidjson::StringBuffer> compact{buffer};
  rapidjson::PrettyWriter<rapidjson::StringBuffer> indented{buffer};
  std::vector<Container> open;
};

JsonWriter::JsonWriter(Layout layout) : impl_(std::make_unique<Impl>()) {
  impl_->layout = layout;
  impl_->indented.SetIndent(' ', 2);
}

JsonWriter::~JsonWriter() = default;

JsonWriter& JsonWriter::BeginObject() {
  impl_->open.push_back(Impl::Container::kObject);
  impl_->Write([](auto& writer) { writer.StartObject(); });
  return *this;
}

JsonWriter& JsonWriter::BeginArray() {
  impl_->open.push_back(Impl::Container::kArray);
  impl_->Write([](auto& writer) { writer.StartArray(); });
  return *this;
}

JsonWriter& JsonWriter::End() {
  const bool object = impl_->open.back() == Impl::Container::kObject;
  impl_->open.pop_back();
  impl_->Write([&](auto& writer) { object ? writer.EndObject() : writer.EndArray(); });
  return *this;
}

JsonWriter& JsonWriter::Null() {
  impl_->Write([](auto& writer) { writer.Null(); });
  return *this;
}

JsonWriter& JsonWriter::Value(std::string_view text) {
  impl_->Write([&](auto& writer) { writer.String(text.empty() ? "" : text.data(), text.size()); });
  return *this;
}

JsonWriter& JsonWriter::Value(bool flag) {
  impl_->Write([&](auto& writer) { writer.Bool(flag); });
  return *this;
}

JsonWriter& JsonWriter::Value(double number) {
  if (!std::isfinite(number)) return Null();
  impl_->Write([&](auto& writer) { writer.Double(number); });
  return *this;
}

JsonWriter& JsonWriter::Value(int64_t number) {
  impl_->Write([&](auto& writer) { writer.Int64(number); });
  return *this;
}

std::string JsonWriter::Text() const {
  return {impl_->buffer.GetString(), impl_->buffer.GetSize()};
}

}  // namespace rebalancer
