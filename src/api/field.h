#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "rebalancer/api/object.h"

namespace rebalancer::api {

enum class Shape : uint8_t {
  kString,
  kBool,
  kInt32,
  kInt64,
  kEnum,
  kTime,
  kCountOrPercent,
  kStringMap,
  kAnnotations,  // A StringMap that keeps only the keys of annotations.h.
  kResourceList,
  kOwnsNodeName,  // managedFields, reduced to a bool: whether any entry owns spec.nodeName.
  kMessage,
};

// Access to the std::optional or std::vector that holds a field's values.
struct Holder {
  bool repeated;
  void* (*add)(void* holder);
  void (*reserve)(void* holder, size_t count);
  size_t (*size)(const void* holder);
  const void* (*at)(const void* holder, size_t index);
};

// One row of the field table: how a field is spelt in JSON and protobuf, and where its value goes.
struct Field {
  std::string_view name;  // Empty for a message that is inline in JSON.
  uint32_t number = 0;
  Shape shape = Shape::kMessage;
  size_t offset = 0;               // Of the member in the enclosing struct.
  const Holder* holder = nullptr;  // Null for a plain member.
  void (*prune)(void*) = nullptr;  // Called on the holder after each value is read.
  bool written = true;             // Whether snapshots keep it.
  bool zero_is_default = true;     // Whether a snapshot can leave out a 0.
  uint8_t unknown_enumerator = 0;
  std::vector<std::pair<uint8_t, std::string_view>> enumerators;
  std::vector<Field> children;
  std::vector<uint8_t> position_by_number;  // In `children`, from 1; 0 for a field that we skip.

  const Field* Child(uint32_t child_number) const {
    if (child_number >= position_by_number.size()) return nullptr;
    const uint8_t position = position_by_number[child_number];
    return position == 0 ? nullptr : &children[position - 1];
  }
  void* MemberOf(void* parent) const { return static_cast<char*>(parent) + offset; }
  const void* MemberOf(const void* parent) const {
    return static_cast<const char*>(parent) + offset;
  }

  void SetChildren(std::vector<Field> fields);
  // Empty text leaves the default: Go's protobuf writes that for an unset enum.
  void SetEnum(void* value, std::string_view text) const;
  std::string_view EnumName(const void* value) const;
};

// What a snapshot records of its Origin.
struct SnapshotInfo {
  static constexpr std::string_view kApiVersion = "rebalancer.io/v1";
  static constexpr std::string_view kKind = "SnapshotInfo";
  static constexpr int32_t kFormatVersion = 1;

  int32_t format_version = 0;
  std::string cluster_name;
  std::optional<Time> time;
  std::string server_version;
  // Names of kinds. A snapshot without `listed` has those up to ResourceQuota.
  std::vector<std::string> listed;
  std::vector<std::string> forbidden;
  std::string memory;
  bool paused = false;
};

// The roots of the table in field_table.cc.
const Field& TableOf(Kind kind);
const Field& SnapshotInfoTable();
const Field& ListMetaTable();
const Field& ServerStatusTable();

Object BlankObject(Kind kind);
void* StructOf(Object& object);
const void* StructOf(const Object& object);

bool IsKeptAnnotation(std::string_view key);
// Reads "25%".
std::optional<CountOrPercent> ParsePercent(std::string_view text);
// Holds a time within the years 0 to 9999, so that it has a spelling and ages cannot overflow.
Time ClampTime(int64_t unix_seconds);

// The value under `key` in a StringMap or ResourceList, added if new. Quick for ascending keys.
template <typename Value>
Value& EntryOf(std::vector<std::pair<std::string, Value>>& map, std::string_view key) {
  if (map.empty() || map.back().first < key) return map.emplace_back(key, Value{}).second;
  const auto at = std::ranges::partition_point(map, [&](auto& entry) { return entry.first < key; });
  return at->first == key ? at->second : map.emplace(at, key, Value{})->second;
}

}  // namespace rebalancer::api
