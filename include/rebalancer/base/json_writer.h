#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace rebalancer {

// Writes one JSON value, in order:
//
//   JsonWriter json;
//   json.BeginObject().Field("name", name).BeginArray("to").Value("a").End().End();
//   Send(json.Text());
class JsonWriter {
 public:
  enum class Layout { kCompact, kIndented };

  explicit JsonWriter(Layout layout = Layout::kCompact);
  ~JsonWriter();

  JsonWriter& BeginObject();
  JsonWriter& BeginArray();
  JsonWriter& BeginObject(std::string_view key) { return Key(key).BeginObject(); }
  JsonWriter& BeginArray(std::string_view key) { return Key(key).BeginArray(); }
  // Closes the innermost object or array.
  JsonWriter& End();

  JsonWriter& Key(std::string_view key) { return Value(key); }
  JsonWriter& Null();
  JsonWriter& Value(std::string_view text);
  JsonWriter& Value(const char* text) { return Value(std::string_view(text)); }
  JsonWriter& Value(bool flag);
  // JSON has no NaN or infinity; they become null.
  JsonWriter& Value(double number);
  JsonWriter& Value(int64_t number);
  JsonWriter& Value(std::integral auto number) { return Value(static_cast<int64_t>(number)); }

  JsonWriter& Field(std::string_view key, const auto& value) { return Key(key).Value(value); }

  JsonWriter& ArrayField(std::string_view key, const auto& values) {
    BeginArray(key);
    for (const auto& value : values) Value(value);
    return End();
  }

  JsonWriter& MapField(std::string_view key, const auto& pairs) {
    BeginObject(key);
    for (const auto& [name, value] : pairs) Field(name, value);
    return End();
  }

  std::string Text() const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace rebalancer
