#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace rebalancer::api {

// An operand of Gt or Lt. It is also a label value, so it has no sign.
inline std::optional<int64_t> ParseLabelNumber(std::string_view text) {
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end() || text.starts_with('-')) return std::nullopt;
  return number;
}

}  // namespace rebalancer::api
