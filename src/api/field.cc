#include "field.h"

#include "rebalancer/api/annotations.h"

namespace rebalancer::api {
namespace {

template <size_t Index = 0>
Object BlankAlternative(size_t index) {
  if constexpr (Index + 1 < kKindCount) {
    if (index != Index) return BlankAlternative<Index + 1>(index);
  }
  return Object(std::in_place_index<Index>);
}

}  // namespace

void Field::SetChildren(std::vector<Field> fields) {
  children = std::move(fields);
  position_by_number.clear();
  for (size_t i = 0; i < children.size(); ++i) {
    const size_t child_number = children[i].number;
    position_by_number.resize(std::max(position_by_number.size(), child_number + 1));
    position_by_number[child_number] = static_cast<uint8_t>(i + 1);
  }
}

void Field::SetEnum(void* value, std::string_view text) const {
  if (text.empty()) return;
  const auto found =
      std::ranges::find_if(enumerators, [&](const auto& each) { return each.second == text; });
  *static_cast<uint8_t*>(value) = found == enumerators.end() ? unknown_enumerator : found->first;
}

std::string_view Field::EnumName(const void* value) const {
  for (const auto& [enumerator, text] : enumerators) {
    if (enumerator == *static_cast<const uint8_t*>(value)) return text;
  }
  return "Unknown";
}

Object BlankObject(Kind kind) { return BlankAlternative(static_cast<size_t>(kind)); }

void* StructOf(Object& object) {
  return std::visit([](auto& typed) -> void* { return &typed; }, object);
}

const void* StructOf(const Object& object) {
  return std::visit([](const auto& typed) -> const void* { return &typed; }, object);
}

bool IsKeptAnnotation(std::string_view key) {
  return std::ranges::find(annotation::kAll, key) != annotation::kAll.end();
}

std::optional<CountOrPercent> ParsePercent(std::string_view text) {
  if (text.size() < 2 || text.back() != '%') return std::nullopt;
  text.remove_suffix(1);
  // The API server accepts a maxSurge of any length, and one such object must not fail a list.
  int64_t percent = 0;
  for (const char digit : text) {
    if (digit < '0' || digit > '9') return std::nullopt;
    percent = std::min<int64_t>(percent * 10 + (digit - '0'), INT32_MAX);
  }
  return CountOrPercent{static_cast<int32_t>(percent), CountOrPercent::Unit::kPercent};
}

Time ClampTime(int64_t unix_seconds) {
  return Time(std::chrono::seconds(std::clamp<int64_t>(unix_seconds, -62167219200, 253402300799)));
}

}  // namespace rebalancer::api
