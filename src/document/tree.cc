#include "tree.h"

#include <algorithm>
#include <charconv>

#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <iconv.h>

#include "rebalancer/document/nearest_name.h"

namespace rebalancer::document {
namespace {

constexpr std::string_view kTrueWords[] = {"true", "True", "TRUE", "yes", "Yes", "YES",
                                           "on",   "On",   "ON",   "y",   "Y"};
constexpr std::string_view kFalseWords[] = {"false", "False", "FALSE", "no", "No", "NO",
                                            "off",   "Off",   "OFF",   "n",  "N"};

template <typename Number>
bool ReadsWhollyAs(std::string_view text, Number& number, auto... base) {
  const char* end = text.data() + text.size();
  const std::from_chars_result result = std::from_chars(text.data(), end, number, base...);
  return result.ec == std::errc() && result.ptr == end;
}

bool ReadsAsUnsigned(std::string_view digits, int64_t& integer) {
  constexpr std::pair<std::string_view, int> kBases[] = {
      {"0x", 16}, {"0o", 8}, {"0b", 2}, {"0", 8}, {"", 10}};
  for (const auto& [prefix, base] : kBases) {
    if (digits.size() > prefix.size() && digits.starts_with(prefix)) {
      digits.remove_prefix(prefix.size());
      return digits[0] != '-' && ReadsWhollyAs(digits, integer, base);
    }
  }
  return false;
}

// Windows PowerShell redirects output as UTF-16.
std::optional<std::string> FromUtf16(std::string_view bytes) {
  std::string text(bytes.size() * 2, '\0');
  char* in = const_cast<char*>(bytes.data());
  char* out = text.data();
  size_t in_left = bytes.size();
  size_t out_left = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left > 0) return std::nullopt;
  return text.substr(0, text.size() - out_left);
}

}  // namespace

void ResolvePlainScalar(Node& node) {
  node.truth = std::ranges::count(kTrueWords, node.text) > 0;
  if (node.truth || std::ranges::count(kFalseWords, node.text) > 0) {
    node.type = Type::kBool;
    return;
  }
  node.type = Type::kString;
  const int sign = node.text.starts_with('-') ? -1 : 1;
  std::string digits = node.text.substr(sign < 0 || node.text.starts_with('+') ? 1 : 0);
  if (!absl::ascii_isdigit(digits[0]) && digits[0] != '.') return;
  std::erase(digits, '_');
  if (ReadsAsUnsigned(digits, node.integer)) {
    node.type = Type::kInt;
    node.integer *= sign;
    node.number = static_cast<double>(node.integer);
  } else if (ReadsWhollyAs(digits, node.number)) {
    node.type = Type::kDouble;
    node.number *= sign;
  }
}

void DropRepeatedKeys(Node& mapping, Secrecy secrecy, std::vector<Diagnostic>& warnings) {
  std::map<std::string, const Node*> last;
  for (const Node& child : mapping.children) last[child.key] = &child;
  if (last.size() == mapping.children.size()) return;

  std::vector<Node> kept;
  for (Node& child : mapping.children) {
    const Node* winner = last[child.key];
    if (winner == &child) {
      kept.push_back(std::move(child));
    } else {
      warnings.push_back(
          {child.line,
           fmt::format("{} is ignored here, because it is set again on line {}",
                       secrecy == Secrecy::kSecret ? "a key" : Quote(child.key), winner->line)});
    }
  }
  mapping.children = std::move(kept);
}

std::string TooDeepMessage() {
  return fmt::format("nested deeper than the limit of {} levels", kMaxDepth);
}

Parsed ParseJsonOrYaml(std::string_view text, Secrecy secrecy) {
  std::optional<std::string> converted;
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    converted = FromUtf16(text);
    if (!converted) return {.error = Diagnostic{1, "cannot be read as UTF-16; save it as UTF-8"}};
    text = *converted;
  }
  if (text.find('\0') != std::string_view::npos) {
    return {.error = Diagnostic{1, "not text, since it holds a NUL character; save it as UTF-8"}};
  }
  // Counted up front, because yaml-cpp may queue a token for each before it reports the first.
  const size_t separators = std::ranges::count_if(
      text, [](char c) { return c == '\n' || c == '\r' || c == ',' || c == '[' || c == '{'; });
  if (separators > kMaxSeparators) {
    return {.error = Diagnostic{
                1, fmt::format("more line breaks, commas and brackets than the limit of {}",
                               kMaxSeparators)}};
  }
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  const size_t start = text.find_first_not_of(" \t\r\n");
  if (start == std::string_view::npos || (text[start] != '{' && text[start] != '[')) {
    return ParseYaml(text, secrecy);
  }
  // yaml-cpp refuses some JSON, such as surrogate pairs; and YAML can start with a bracket too.
  Parsed json = ParseJson(text, secrecy);
  if (!json.error || json.error->text == TooDeepMessage()) return json;
  Parsed yaml = ParseYaml(text, secrecy);
  return yaml.error ? std::move(json) : std::move(yaml);
}

}  // namespace rebalancer::document
