#include "rebalancer/document/json_copy.h"

namespace rebalancer::document {

void CopyAsJson(const Value& value, JsonWriter& json) {
  switch (value.type()) {
    case Type::kAbsent:
      json.Null();
      return;
    case Type::kBool:
      json.Value(*value.Bool());
      return;
    case Type::kInt:
      json.Value(*value.Int());
      return;
    case Type::kDouble:
      json.Value(value.Double().value_or(0));
      return;
    case Type::kString:
      json.Value(*value.String());
      return;
    case Type::kList:
      json.BeginArray();
      for (const Value& item : value.Items()) CopyAsJson(item, json);
      json.End();
      return;
    case Type::kMap:
      json.BeginObject();
      for (const auto& [key, member] : value.Entries()) CopyAsJson(member, json.Key(key));
      json.End();
      return;
  }
}

}  // namespace rebalancer::document
