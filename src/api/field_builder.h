#pragma once

#include <initializer_list>
#include <type_traits>

#include "field.h"

// The notation of field_table.cc. It derives each row's shape and place from a member pointer, so
// the readers and the writer, which see only untyped Fields, cannot disagree with the structs.
namespace rebalancer::api {

template <typename Struct>
struct Row;
template <typename Struct>
using Rows = std::initializer_list<Row<Struct>>;
template <typename Struct>
struct Message;
template <typename Enum>
using Names = std::vector<std::pair<Enum, std::string_view>>;

// Specialised in the table for each struct and enum.
template <typename Struct>
Message<Struct> MessageFor();
template <typename Enum>
Names<Enum> NamesOf();

template <typename Member>
struct Holding {
  using Value = Member;
  static constexpr const Holder* kHolder = nullptr;
};
template <>
struct Holding<StringMap> : Holding<void> {
  using Value = StringMap;
};
template <>
struct Holding<ResourceList> : Holding<void> {
  using Value = ResourceList;
};

template <typename T>
struct Holding<std::optional<T>> {
  using Value = T;
  using Self = std::optional<T>;
  static constexpr Holder kAccess = {
      .repeated = false,
      .add = [](void* self) -> void* { return &static_cast<Self*>(self)->emplace(T{}); },
      .reserve = nullptr,
      .size = [](const void* self) -> size_t { return *static_cast<const Self*>(self) ? 1 : 0; },
      .at = [](const void* self, size_t) -> const void* {
        return &**static_cast<const Self*>(self);
      }};
  static constexpr const Holder* kHolder = &kAccess;
};

template <typename T>
struct Holding<std::vector<T>> {
  using Value = T;
  using Self = std::vector<T>;
  static constexpr Holder kAccess = {
      .repeated = true,
      .add = [](void* self) -> void* { return &static_cast<Self*>(self)->emplace_back(); },
      .reserve = [](void* self, size_t count) { static_cast<Self*>(self)->reserve(count); },
      .size = [](const void* self) { return static_cast<const Self*>(self)->size(); },
      .at = [](const void* self, size_t index) -> const void* {
        return &(*static_cast<const Self*>(self))[index];
      }};
  static constexpr const Holder* kHolder = &kAccess;
};

template <typename Value>
constexpr Shape ShapeOf() {
  if (std::is_same_v<Value, std::string>) return Shape::kString;
  if (std::is_same_v<Value, bool>) return Shape::kBool;
  if (std::is_same_v<Value, int32_t>) return Shape::kInt32;
  if (std::is_same_v<Value, int64_t>) return Shape::kInt64;
  if (std::is_enum_v<Value>) return Shape::kEnum;
  if (std::is_same_v<Value, Time>) return Shape::kTime;
  if (std::is_same_v<Value, CountOrPercent>) return Shape::kCountOrPercent;
  if (std::is_same_v<Value, StringMap>) return Shape::kStringMap;
  if (std::is_same_v<Value, ResourceList>) return Shape::kResourceList;
  return Shape::kMessage;
}

// What sets a row apart from others of its member's type.
struct Quirks {
  std::optional<Shape> shape;
  void (*prune)(void*) = nullptr;
  bool written = true;
};

template <typename Struct>
struct Message {
  Message(Rows<Struct> rows) {
    for (const Row<Struct>& row : rows) fields.push_back(row.field);
  }

  std::vector<Field> fields;
};

template <typename Struct>
struct Row {
  // A member, read as its type says.
  template <typename Member>
  Row(std::string_view name, uint32_t number, Member Struct::*member, Quirks quirks = {}) {
    using Value = typename Holding<Member>::Value;
    Place(name, number, member, quirks);
    field.shape = quirks.shape.value_or(ShapeOf<Value>());
    if constexpr (std::is_enum_v<Value>) {
      static_assert(sizeof(Value) == 1);
      field.unknown_enumerator = static_cast<uint8_t>(Value::kUnknown);
      for (const auto& [value, text] : NamesOf<Value>()) {
        field.enumerators.emplace_back(static_cast<uint8_t>(value), text);
      }
    } else if constexpr (ShapeOf<Value>() == Shape::kMessage) {
      field.SetChildren(MessageFor<Value>().fields);
    }
  }

  // A member whose struct is spelt differently here than elsewhere.
  template <typename Member>
  Row(std::string_view name, uint32_t number, Member Struct::*member,
      const Message<typename Holding<Member>::Value>& message, Quirks quirks = {}) {
    Place(name, number, member, quirks);
    field.SetChildren(message.fields);
  }

  // A message, such as `spec`, whose fields go straight into the enclosing struct.
  Row(std::string_view name, uint32_t number, Rows<Struct> nested)
      : field{.name = name, .number = number} {
    field.SetChildren(Message<Struct>(nested).fields);
  }

  Field field;

 private:
  static const Struct& Blank() {
    static const Struct blank{};
    return blank;
  }

  template <typename Member>
  void Place(std::string_view name, uint32_t number, Member Struct::*member, Quirks quirks) {
    const Struct& blank = Blank();
    field.prune = quirks.prune;
    field.written = quirks.written;
    field.name = name;
    field.number = number;
    field.offset =
        reinterpret_cast<const char*>(&(blank.*member)) - reinterpret_cast<const char*>(&blank);
    field.holder = Holding<Member>::kHolder;
    if constexpr (std::is_integral_v<Member>) field.zero_is_default = blank.*member == Member{};
  }
};

}  // namespace rebalancer::api
