#include "rebalancer/cli/json_log.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>

#include "rebalancer/base/json_writer.h"

namespace rebalancer::cli {
namespace {

struct LogField {
  std::string_view key;
  std::string value;
  bool quoted;
};

std::optional<std::string> TakeQuoted(std::string_view& text) {
  if (!text.starts_with('"')) return std::nullopt;
  size_t end = 1;
  while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
  std::string value;
  if (end >= text.size() || !absl::CUnescape({text.data() + 1, end - 1}, &value))
    return std::nullopt;
  text.remove_prefix(end + 1);
  return value;
}

std::optional<std::vector<LogField>> FieldsOf(std::string_view text) {
  const std::optional<std::string> message = TakeQuoted(text);
  if (!message) return std::nullopt;
  std::vector<LogField> fields = {{"msg", *message, true}};
  while (!text.empty()) {
    const size_t equals = text.find_first_of("= ", 1);
    if (text[0] != ' ' || equals == std::string_view::npos || text[equals] != '=')
      return std::nullopt;
    const std::string_view key = text.substr(1, equals - 1);
    text.remove_prefix(equals + 1);
    if (const std::optional<std::string> value = TakeQuoted(text)) {
      fields.push_back({key, *value, true});
    } else {
      fields.push_back({key, std::string(text.substr(0, text.find(' '))), false});
      text.remove_prefix(fields.back().value.size());
    }
  }
  return fields;
}

void WriteField(const LogField& field, JsonWriter& json) {
  const std::string& value = field.value;
  const size_t slash = value.find('/');
  int64_t whole = 0;
  double number = 0;
  json.Key(field.key);
  if (field.key == "pod" && slash != std::string::npos) {
    // As klog writes a reference to an object.
    json.BeginObject().Field("name", value.substr(slash + 1));
    json.Field("namespace", value.substr(0, slash)).End();
  } else if (!field.quoted && absl::SimpleAtoi(value, &whole)) {
    json.Value(whole);
  } else if (!field.quoted && absl::SimpleAtod(value, &number)) {
    json.Value(number);
  } else if (!field.quoted && (value == "true" || value == "false")) {
    json.Value(value == "true");
  } else {
    json.Value(value);
  }
}

}  // namespace

std::string FormatJsonLog(const LogRecord& record) {
  const std::vector<LogField> fields =
      FieldsOf(record.text)
          .value_or(std::vector<LogField>{{"msg", std::string(record.text), true}});
  JsonWriter json;
  json.BeginObject().Field("ts", record.milliseconds).Field("caller", record.caller);
  // klog marks an error by leaving out the level, which glog does not pass on.
  if (!record.is_error) json.Field("v", 0);
  for (const LogField& field : fields) WriteField(field, json);
  return json.End().Text();
}

}  // namespace rebalancer::cli
