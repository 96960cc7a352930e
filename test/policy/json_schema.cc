#include "policy/json_schema.h"

#include <map>
#include <vector>

#include <rapidjson/document.h>
#include <rapidjson/prettywriter.h>

#include "rebalancer/base/json_writer.h"
#include "rebalancer/policy/presets.h"
#include "rebalancer/policy/shape.h"

namespace rebalancer::policy {
namespace {

using document::Type;

class SchemaWriter {
 public:
  std::string Write() {
    json_.BeginObject().Field("$schema", "http://json-schema.org/draft-04/schema#");
    json_.Field("title", "DeschedulerPolicy, as rebalancer reads it");
    json_.Field("description", "Made from the parser; docs/policy.md says how.");
    json_.Field("type", "object");
    WriteMembers(shape_.policy, "");
    json_.BeginObject("definitions");
    for (const auto& [plugin, arguments] : shape_.arguments) WritePlugin(plugin, arguments);
    return json_.End().End().Text();
  }

 private:
  void WritePlugin(const std::string& plugin, const document::Schema& arguments) {
    json_.BeginObject(plugin).BeginObject("properties");
    json_.BeginObject("name").BeginArray("enum").Value(plugin).End().End();
    json_.BeginObject("args");
    WriteType("object");
    WriteMembers(arguments, "");
    json_.End().End().End();
  }

  // The parser reads null as absent, wherever it stands.
  void WriteType(const char* name) { json_.BeginArray("type").Value(name).Value("null").End(); }

  void WriteMembers(const document::Schema& schema, const std::string& prefix) {
    if (schema.contains(prefix + "*")) {
      WriteField("additionalProperties", schema, prefix + "*");
      return;
    }
    std::vector<std::string> required;
    json_.Field("additionalProperties", false).BeginObject("properties");
    for (const auto& [path, field] : schema) {
      if (!path.starts_with(prefix) || path.find_first_of(".[", prefix.size()) != std::string::npos)
        continue;
      WriteField(path.substr(prefix.size()), schema, path);
      if (field.required) required.push_back(path.substr(prefix.size()));
    }
    json_.End();
    if (!required.empty()) json_.ArrayField("required", required);
  }

  void WriteField(const std::string& key, const document::Schema& schema, const std::string& path) {
    json_.BeginObject(key);
    if (path == "rebalancer.schedulerConfig") {
      WriteSchedulerConfig();
    } else {
      WriteValue(schema, path);
    }
    if (path == "profiles[].pluginConfig[]") {
      json_.BeginArray("oneOf");
      for (const auto& [plugin, arguments] : shape_.arguments) {
        json_.BeginObject().Field("$ref", "#/definitions/" + plugin).End();
      }
      json_.End();
    }
    json_.End();
  }

  void WriteValue(const document::Schema& schema, const std::string& path) {
    static const std::map<Type, const char*> kTypeNames = {
        {Type::kBool, "boolean"},  {Type::kInt, "integer"}, {Type::kDouble, "number"},
        {Type::kString, "string"}, {Type::kList, "array"},  {Type::kMap, "object"}};
    const auto found = schema.find(path);
    if (found == schema.end() || found->second.type == Type::kAbsent) return;
    const document::Field& field = found->second;
    if (field.choices.empty()) {
      WriteType(kTypeNames.at(field.type));
    } else {
      json_.BeginArray("enum");
      for (const std::string& choice : field.choices) json_.Value(choice);
      json_.Null().End();
    }
    if (field.type == Type::kList) WriteField("items", schema, path + "[]");
    if (field.type == Type::kMap) WriteMembers(schema, path + ".");
  }

  // The shape of a KubeSchedulerConfiguration is Kubernetes' to publish.
  void WriteSchedulerConfig() {
    json_.BeginArray("anyOf").BeginObject().BeginArray("enum");
    for (const Preset& preset : Presets()) json_.Value(preset.name);
    json_.End().End().BeginObject();
    WriteType("object");
    json_.End().End();
  }

  const Shape shape_ = DescribePolicy();
  JsonWriter json_;
};

}  // namespace

std::string MakeJsonSchema() {
  rapidjson::Document schema;
  schema.Parse(SchemaWriter().Write().c_str());
  rapidjson::StringBuffer text;
  rapidjson::PrettyWriter<rapidjson::StringBuffer> writer(text);
  writer.SetIndent(' ', 2).SetFormatOptions(rapidjson::kFormatSingleLineArray);
  schema.Accept(writer);
  return std::string(text.GetString()) + "\n";
}

}  // namespace rebalancer::policy
