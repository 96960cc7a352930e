#include "rebalancer/api/quantity.h"

#include <algorithm>
#include <charconv>

namespace rebalancer::api {
namespace {

using Wide = __uint128_t;

constexpr std::string_view kBinaryPrefixes = "KMGTPE";
constexpr std::string_view kDecimalPrefixes = "kMGTPE";

// The multiplier 2^binary * 10^decimal.
struct Scale {
  int binary = 0;
  int64_t decimal = 0;
};

std::optional<Scale> ParseSuffix(std::string_view suffix) {
  if (suffix.empty()) return Scale{};
  if (suffix.size() == 1) {
    if (const size_t at = std::string_view("mun").find(suffix[0]); at != std::string_view::npos) {
      return Scale{.decimal = -3 * static_cast<int>(at + 1)};
    }
    const size_t at = kDecimalPrefixes.find(suffix[0]);
    if (at == std::string_view::npos) return std::nullopt;
    return Scale{.decimal = 3 * static_cast<int>(at + 1)};
  }
  if (suffix.size() == 2 && suffix[1] == 'i') {
    const size_t at = kBinaryPrefixes.find(suffix[0]);
    if (at == std::string_view::npos) return std::nullopt;
    return Scale{.binary = 10 * static_cast<int>(at + 1)};
  }
  if (suffix[0] != 'e' && suffix[0] != 'E') return std::nullopt;
  suffix.remove_prefix(suffix[1] == '+' && suffix.substr(2, 1) != "-" ? 2 : 1);
  int64_t exponent = 0;
  const auto [end, error] = std::from_chars(suffix.begin(), suffix.end(), exponent);
  if (error != std::errc() || end != suffix.end()) return std::nullopt;
  return Scale{.decimal = std::clamp<int64_t>(exponent, INT32_MIN, INT32_MAX)};
}

// amount * 10^exponent, rounded up and saturated.
int64_t ScaleByTens(Wide amount, int64_t exponent) {
  for (; exponent > 0 && amount > 0 && amount < Quantity::kMaxMilli; --exponent) amount *= 10;
  for (; exponent < 0 && amount > 1; ++exponent) amount = (amount + 9) / 10;
  return static_cast<int64_t>(std::min<Wide>(amount, Quantity::kMaxMilli));
}

}  // namespace

std::optional<Quantity> ParseQuantity(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);

  // Nineteen significant digits cover every amount below saturation. The rest only round up.
  constexpr uint64_t kFull = 1'000'000'000'000'000'000;
  uint64_t digits = 0;
  int64_t exponent = 0;
  bool any_digit = false;
  bool in_fraction = false;
  bool dropped = false;
  for (; !text.empty(); text.remove_prefix(1)) {
    const char c = text.front();
    if (c == '.' && !in_fraction) {
      in_fraction = true;
      continue;
    }
    if (c < '0' || c > '9') break;
    any_digit = true;
    if (in_fraction) --exponent;
    if (digits < kFull) {
      digits = digits * 10 + (c - '0');
    } else {
      dropped |= c != '0';
      ++exponent;
    }
  }
  const std::optional<Scale> scale = ParseSuffix(text);
  if (!any_digit || !scale) return std::nullopt;
  if (dropped) ++digits;
  const int64_t milli = ScaleByTens(Wide{digits} << scale->binary, exponent + scale->decimal + 3);
  return Quantity{negative ? -milli : milli};
}

std::string FormatQuantity(Quantity quantity) {
  if (quantity.milli % 1000 != 0) return std::to_string(quantity.milli) + 'm';
  const int64_t whole = quantity.milli / 1000;
  if (whole == 0) return "0";
  const auto spell = [whole](int64_t base, std::string_view prefixes, std::string_view ending) {
    int64_t count = whole;
    size_t steps = 0;
    for (; count % base == 0; count /= base) ++steps;
    std::string text = std::to_string(count);
    if (steps > 0) (text += prefixes[steps - 1]) += ending;
    return text;
  };
  std::string binary = spell(1024, kBinaryPrefixes, "i");
  std::string decimal = spell(1000, kDecimalPrefixes, "");
  return whole % 1024 == 0 && binary.size() <= decimal.size() ? binary : decimal;
}

}  // namespace rebalancer::api
