#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include "readers.h"
#include "rebalancer/api/selector_parser.h"
#include "rebalancer/document/nearest_name.h"

namespace rebalancer::policy {

std::optional<uint32_t> ReadCount(const Value& value, uint32_t min) {
  const std::optional<int64_t> count = value.Int(min);
  if (!count) return std::nullopt;
  // People write a huge number for "no limit".
  return static_cast<uint32_t>(std::min<int64_t>(*count, std::numeric_limits<int32_t>::max()));
}

std::string ReadName(const Value& value) {
  const std::optional<std::string> name = value.Required().String();
  if (name && name->empty()) value.Error("must not be empty");
  return name.value_or("");
}

void Tolerate(const Value& mapping, const Names& keys) {
  for (const std::string_view key : keys) mapping[key];
}

std::string Suggestion(std::string_view typed, const Names& names) {
  const auto nearest = document::NearestName(typed, names);
  return nearest ? fmt::format("; did you mean {}?", document::Quote(*nearest)) : "";
}

}  // namespace rebalancer::policy
